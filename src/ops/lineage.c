#include "ops/lineage.h"

#include "ops/provenance.h"

struct traversal {
    GPtrArray *files;
    GQueue waiting;   /* requests */
    GHashTable *seen; /* results, since many ways may lead to one */
};

static void visit(struct traversal *traversal, struct source source)
{
    if (!source.result && source.name)
        g_ptr_array_add(traversal->files, source.name);
    else if (source.result && result_provenance(source.result) &&
             g_hash_table_add(traversal->seen, source.result))
        g_queue_push_tail(&traversal->waiting, result_provenance(source.result)->request);
}

static GPtrArray *find_files(const struct request *request, bool own)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct traversal traversal = {g_ptr_array_new(), G_QUEUE_INIT, seen};
    for (; request; request = own ? NULL : g_queue_pop_head(&traversal.waiting)) {
        for (size_t i = 0; i < request_input_count(request); i++)
            visit(&traversal, request_input_at(request, i));
        const struct option *option;
        for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++)
            /* A key or a list of subtests may be the name of a file. */
            if (option->kind == OPTION_TEXT || option->kind == OPTION_LIST || option->kind == OPTION_SOURCE)
                visit(&traversal, request_source(request, option->name));
    }
    g_queue_clear(&traversal.waiting);
    return traversal.files;
}

GPtrArray *lineage_files(const struct request *request)
{
    return find_files(request, false);
}

GPtrArray *lineage_own_files(const struct request *request)
{
    return find_files(request, true);
}

#include "estimate/judging.h"

#include "ops/job.h"

struct result *judged(const char *line)
{
    static GSList *kept;
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    struct request *request = request_new(operation_find(words[0]));
    struct error error = {0};
    request_set_input(request, words[1], NULL);
    request_set(request, "seed", "1", &error);
    for (char **word = words + 2; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        if (!request_set(request, parts[0], parts[1], &error))
            FAIL("%s: %s", line, error.message);
    }
    struct result *result = request_run(request, &error);
    if (!result)
        FAIL("%s: %s", line, error.message);
    request_free(request);
    kept = g_slist_prepend(kept, result);
    return kept->data;
}

const struct table *judged_table(struct result *result, const char *name)
{
    struct error error = {0};
    const struct table *table = result_table(result, name, &error);
    if (!table)
        FAIL("%s", error.message);
    return table;
}

size_t judged_row(const struct table *table, const char *column, const char *text)
{
    for (size_t row = 0; row < table->rows; row++)
        if (g_strcmp0(table_text(table, column, row), text) == 0)
            return row;
    FAIL("no row has %s %s", column, text);
}

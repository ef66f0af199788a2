#include "ops/ledger.h"

#include <stdatomic.h>

struct ledger {
    _Atomic size_t revision, saved;
    _Atomic bool cleared, closed;

    pthread_mutex_t lock; /* guards all below */
    char *path;
    GPtrArray *tests, *waiting;
    GArray *variables;
};

static void release_result(void *result)
{
    result_release(result);
}

struct ledger *ledger_new(void)
{
    struct ledger *ledger = g_new(struct ledger, 1);
    *ledger = (struct ledger){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .tests = g_ptr_array_new(),
                              .variables = variables_new(),
                              .waiting = g_ptr_array_new_with_free_func(release_result)};
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    g_ptr_array_unref(ledger->tests);
    g_ptr_array_unref(ledger->waiting);
    g_array_unref(ledger->variables);
    g_free(ledger->path);
    pthread_mutex_destroy(&ledger->lock);
    g_free(ledger);
}

void ledger_change(struct ledger *ledger)
{
    ledger->revision++;
}

size_t ledger_revision(struct ledger *ledger)
{
    return ledger->revision;
}

void ledger_clear(struct ledger *ledger)
{
    g_autoptr(GArray) none = variables_new();
    ledger_set_variables(ledger, none);
    pthread_mutex_lock(&ledger->lock);
    g_clear_pointer(&ledger->path, g_free);
    g_ptr_array_set_size(ledger->tests, 0);
    g_ptr_array_set_size(ledger->waiting, 0);
    ledger->cleared = true;
    pthread_mutex_unlock(&ledger->lock);
}

bool ledger_was_cleared(struct ledger *ledger)
{
    return atomic_exchange(&ledger->cleared, false);
}

void ledger_close(struct ledger *ledger)
{
    ledger->closed = true;
}

bool ledger_is_closed(struct ledger *ledger)
{
    return ledger->closed;
}

void ledger_mark_saved(struct ledger *ledger, const char *path, size_t revision)
{
    char *absolute = g_canonicalize_filename(path, NULL);
    pthread_mutex_lock(&ledger->lock);
    g_free(ledger->path);
    ledger->path = absolute;
    ledger->saved = revision;
    pthread_mutex_unlock(&ledger->lock);
}

bool ledger_is_saved(struct ledger *ledger)
{
    return ledger->saved == ledger->revision;
}

char *ledger_path(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    char *path = g_strdup(ledger->path);
    pthread_mutex_unlock(&ledger->lock);
    return path;
}

void ledger_set_tests(struct ledger *ledger, GPtrArray *tests)
{
    pthread_mutex_lock(&ledger->lock);
    g_ptr_array_unref(ledger->tests);
    ledger->tests = tests;
    pthread_mutex_unlock(&ledger->lock);
}

GPtrArray *ledger_tests(struct ledger *ledger)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(provenance_release);
    pthread_mutex_lock(&ledger->lock);
    for (size_t t = 0; t < ledger->tests->len; t++)
        g_ptr_array_add(tests, provenance_hold(ledger->tests->pdata[t]));
    for (size_t t = 0; t < ledger->waiting->len; t++)
        g_ptr_array_add(tests, provenance_hold(result_provenance(ledger->waiting->pdata[t])));
    pthread_mutex_unlock(&ledger->lock);
    return tests;
}

void ledger_add_waiting(struct ledger *ledger, struct result *test)
{
    pthread_mutex_lock(&ledger->lock);
    g_ptr_array_add(ledger->waiting, result_hold(test));
    pthread_mutex_unlock(&ledger->lock);
}

struct result *ledger_first_waiting(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    struct result *test = ledger->waiting->len ? result_hold(ledger->waiting->pdata[0]) : NULL;
    pthread_mutex_unlock(&ledger->lock);
    return test;
}

void ledger_drop_waiting(struct ledger *ledger, struct result *test)
{
    pthread_mutex_lock(&ledger->lock);
    g_ptr_array_remove(ledger->waiting, test);
    pthread_mutex_unlock(&ledger->lock);
}

static void clear_variable(void *element)
{
    struct variable *variable = element;
    g_free(variable->path);
    g_free(variable->listed_as);
    g_free(variable->origin);
    result_release(variable->result);
    provenance_release(variable->provenance);
}

GArray *variables_new(void)
{
    GArray *variables = g_array_new(false, false, sizeof(struct variable));
    g_array_set_clear_func(variables, clear_variable);
    return variables;
}

void ledger_set_variables(struct ledger *ledger, GArray *variables)
{
    pthread_mutex_lock(&ledger->lock);
    GArray *earlier = ledger->variables;
    ledger->variables = g_array_ref(variables);
    pthread_mutex_unlock(&ledger->lock);
    g_array_unref(earlier);
}

GArray *ledger_variables(struct ledger *ledger)
{
    GArray *copy = variables_new();
    pthread_mutex_lock(&ledger->lock);
    for (size_t v = 0; v < ledger->variables->len; v++) {
        struct variable own = g_array_index(ledger->variables, struct variable, v);
        own = (struct variable){g_strdup(own.path), g_strdup(own.listed_as), g_strdup(own.origin),
                                result_hold(own.result),
                                own.provenance ? provenance_hold(own.provenance) : NULL};
        g_array_append_val(copy, own);
    }
    pthread_mutex_unlock(&ledger->lock);
    return copy;
}

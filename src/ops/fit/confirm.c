/* The `confirm` operation: the confirmatory model that an exploratory fit suggests. */
#include "estimate/factors/rotated.h"
#include "ops/fit/compare/sweep.h"
#include "ops/fit/every_table.h"
#include "ops/fit/loadings.h"
#include "ops/provenance.h"

/* Which traits each item is to load on. */
struct suggestion_grid {
    const gsl_matrix *loadings;
    size_t first; /* the traits before it are not for choosing */
    bool *kept;   /* by trait */
};

/* The kept trait on which the item loads most, or SIZE_MAX. */
static size_t main_trait(const struct suggestion_grid *grid, size_t item)
{
    size_t best = SIZE_MAX;
    for (size_t t = grid->first; t < grid->loadings->size2; t++)
        if (grid->kept[t] &&
            (best == SIZE_MAX || fabs(AT(grid->loadings, item, t)) > fabs(AT(grid->loadings, item, best))))
            best = t;
    return best;
}

/* In a bifactor model an item need have no group. */
static bool is_member(const struct suggestion_grid *grid, size_t item, size_t trait, double cutoff)
{
    return main_trait(grid, item) == trait &&
           (!grid->first || fabs(AT(grid->loadings, item, trait)) >= cutoff);
}

/* The last goes first, and its items may then be enough for another. */
static void drop_small_traits(struct suggestion_grid *grid, double cutoff)
{
    for (size_t t = grid->loadings->size2; t-- > grid->first;) {
        size_t members = 0;
        for (size_t i = 0; i < grid->loadings->size1; i++)
            members += is_member(grid, i, t, cutoff);
        grid->kept[t] = members >= (grid->first ? 3 : 2);
    }
}

static double second_loading(const struct suggestion_grid *grid, size_t item)
{
    double largest = 0;
    for (size_t t = 0, own = main_trait(grid, item); t < grid->loadings->size2; t++)
        if (grid->kept[t] && t != own)
            largest = fmax(largest, fabs(AT(grid->loadings, item, t)));
    return largest;
}

/* Each trait's purest item loads on it alone, which identifies the pattern. */
static bool is_purest(const struct suggestion_grid *grid, size_t item)
{
    for (size_t other = 0, own = main_trait(grid, item); other < grid->loadings->size1; other++)
        if (main_trait(grid, other) == own && second_loading(grid, other) < second_loading(grid, item))
            return false;
    return true;
}

struct table *suggested_subtests(const struct fit *fit, double cutoff, bool bifactor)
{
    const struct model *model = fit->model;
    SCRATCH(scratch);
    struct suggestion_grid grid = {fit_loadings(fit, 0, NULL, &scratch), bifactor,
                                   ARENA_NEW(&scratch, bool, model->traits)};
    for (size_t t = grid.first; t < model->traits; t++)
        grid.kept[t] = true;
    drop_small_traits(&grid, cutoff);
    struct table *table = table_new(0);
    for (size_t t = 0; t < model->traits; t++)
        for (size_t i = 0; grid.kept[t] && i < model->items; i++)
            if (is_member(&grid, i, t, cutoff) ||
                (!bifactor && fabs(AT(grid.loadings, i, t)) >= cutoff && !is_purest(&grid, i))) {
                table_add_row(table);
                table_put_text(table, "item", model->item[i].name);
                table_put_text(table, "subtest", model->trait[t].name);
                table_put_number(table, "loading", AT(grid.loadings, i, t));
            }
    return table;
}

/* NAME=ITEM for each row, or NULL if there are fewer than two subtests. */
static char **subtest_words(const struct table *table)
{
    if (!table->rows ||
        g_str_equal(table_text(table, "subtest", 0), table_text(table, "subtest", table->rows - 1)))
        return NULL;
    char **words = g_new0(char *, table->rows + 1);
    for (size_t row = 0; row < table->rows; row++)
        words[row] =
            g_strconcat(table_text(table, "subtest", row), "=", table_text(table, "item", row), NULL);
    return words;
}

/* The request that fitted it, before any that turned or extended it. NULL if a survey did. */
static const struct request *first_request(const struct result *result)
{
    const struct provenance *provenance = result ? result_provenance(result) : NULL;
    if (!provenance)
        return NULL;
    const struct request *request = provenance->request;
    return operation_has_option(request->operation, "traits") && request_given(request, "structure")
               ? request
               : first_request(request->input.result);
}

static struct request *confirmatory_request(const struct request *request, struct error *error)
{
    const struct result *source = request->input.result;
    const struct rotated *rotated = source ? result_component(source, "rotated") : NULL;
    if (!rotated || !first_request(source)) {
        fail_usage(error,
                   "confirm takes an exploratory fit of two or more traits. In the shell, give fit --save "
                   "work.ogive, and then confirm work.ogive:m1.");
        return NULL;
    }
    bool bifactor = rotated->rotation.method == ROTATION_BIFACTOR;
    struct table *table =
        suggested_subtests(result_component(source, "fit"), request_number(request, "cutoff"), bifactor);
    g_auto(GStrv) words = subtest_words(table);
    table_free(table);
    if (!words) {
        fail(error, "Fewer than two of these traits have items enough of their own. %s",
             bifactor ? "Lower the cutoff, or fit one trait." : "Try another rotation, or fit one trait.");
        return NULL;
    }
    struct request *next = request_copy(first_request(source));
    request_unset(next, "traits");
    request_unset(next, "rotation");
    request_set(next, "structure", bifactor ? "bifactor" : "correlated", error);
    request_set_words(next, "subtests", (const char *const *)words, error);
    if (!request_given(next, "model") && !request_given(next, "types"))
        request_set(next, "model", "graded", error);
    request_pass_on(next, request, "seed", error);
    return next;
}

static void *start(const struct request *request, struct error *error)
{
    struct request *next = confirmatory_request(request, error);
    void *state = next ? sweep_task.start(next, error) : NULL;
    request_free(next);
    return state;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    return sweep_task.step(state, progress, error);
}

static struct result *finish(void *state, struct error *error)
{
    struct result *result = sweep_task.finish(state, error);
    if (result)
        result_note(result,
                    "An exploratory fit chose this pattern. On the same people, its fit and tests are too "
                    "kind: confirm it on others.");
    return result;
}

static struct result *snapshot(void *state)
{
    return sweep_task.snapshot(state);
}

static void release(void *state)
{
    sweep_task.free(state);
}

static void serialize_work(struct serializer io, void *state)
{
    sweep_task.serialize(io, state);
}

static const struct task task = {start, step, finish, snapshot, release, serialize_work};

static const struct option options[] = {
    {"cutoff", OPTION_NUMBER, G_STRINGIFY(SALIENT),
     "Each item keeps its largest loading, and any others of this size or more.", .least = 0, .most = 1},
    {0},
};

const struct operation confirm_operation = {
    "confirm",
    "fit the confirmatory model that an exploratory fit suggests",
    "FIT",
    "ogive.fit(\"icar16\", { structure = \"exploratory\" }):confirm{ cutoff = 0.35 }",
    {options},
    .task = &task,
    .tables = {chains_tables, EVERY_TABLE_OF_A_FIT},
    .made_again = true,
};

#include "ops/cat/constraints.h"

#include "cat/shadow.h"
#include "ops/bank/blueprint.h"
#include "ops/bank/forms.h"

#include <string.h>

static bool read_blueprint(struct cat_setup *setup, const struct request *request, struct error *error)
{
    struct cat_design *design = setup->design;
    struct blueprint *blueprint = design->blueprint = source_blueprint(setup->source, error);
    if (!blueprint)
        return false;
    if (!request_given(request, "max_items"))
        design->max_items = blueprint->longest < blueprint->items || blueprint->shortest == blueprint->items
                                ? blueprint->longest
                                : MAX(design->max_items, blueprint->shortest);
    if (design->max_items < 1 || design->max_items > MAX_TEST_LENGTH)
        return fail(error, "%s asks for %zu items, and an adaptive test has 1 to %d.", blueprint->name,
                    design->max_items, MAX_TEST_LENGTH);
    if (blueprint->shortest == blueprint->longest && (design->target_se || !isnan(design->cut)))
        return fail_usage(error,
                          "%s fixes the length, so the test cannot stop early. Give its length a range, or "
                          "leave out target_se and cut.",
                          blueprint->name);
    if (blueprint->shortest != cat_design_length(design) || blueprint->longest != cat_design_length(design))
        blueprint_fix_length(blueprint, cat_design_length(design));
    return true;
}

static int by_stage(const void *first, const void *second)
{
    const struct cat_module *a = first, *b = second;
    return a->stage != b->stage ? (a->stage > b->stage ? 1 : -1) : strcmp(a->name, b->name);
}

static bool read_panel(struct cat_setup *setup, const struct request *request, struct error *error)
{
    struct cat_design *design = setup->design;
    struct cat_panel *panel = &design->panel;
    g_autoptr(GPtrArray) modules = bank_forms(design->bank, "module", &design->arena);
    if (!modules->len || modules->len > MAX_PANEL_MODULES || design->bank->traits > 1)
        return fail(error,
                    "multistage needs a bank of one trait whose column module names up to %d modules, such "
                    "as 1a, 2a and 2b. assemble makes one, with stages.",
                    MAX_PANEL_MODULES);
    *panel = (struct cat_panel){0, modules->len, ARENA_NEW(&design->arena, struct cat_module, modules->len),
                                request_choice(request, "routing")};
    for (size_t m = 0; m < panel->modules; m++) {
        const struct named_form *form = modules->pdata[m];
        panel->module[m] =
            (struct cat_module){form->name, g_ascii_strtoull(form->name, NULL, 10) - 1, form->items};
    }
    qsort(panel->module, panel->modules, sizeof *panel->module, by_stage);
    for (const struct cat_module *module = panel->module; module < panel->module + panel->modules; module++) {
        if (module->stage > panel->stages || module->stage >= MAX_PANEL_STAGES)
            return fail(error,
                        "%s has a module \"%s\". A module's name starts with its stage, and stages count "
                        "from 1 to at most %d without gaps.",
                        design->bank->name, module->name, MAX_PANEL_STAGES);
        panel->stages = module->stage + 1;
    }
    design->max_items = panel_longest_route(panel);
    return design->max_items <= MAX_TEST_LENGTH ||
           fail(error, "A route through %s has more than the limit of %d items.", design->bank->name,
                MAX_TEST_LENGTH);
}

bool cat_setup_constrain(struct cat_setup *setup, const struct request *request, struct error *error)
{
    static const char *const choosing[] = {"rule",    "rules",       "max_items",    "target_se", "cut",
                                           "content", "randomesque", "max_exposure", "blueprint"};
    if (!request_flag(request, "multistage"))
        return !request_given(request, "blueprint") || read_blueprint(setup, request, error);
    if (request->operation == &cat_compare_operation)
        return fail_usage(
            error, "In a multistage test no rule chooses the items, so there are none to compare. Use cat.");
    for (size_t o = 0; o < G_N_ELEMENTS(choosing); o++)
        if (operation_has_option(request->operation, choosing[o]) && request_changes(request, choosing[o]))
            return fail_usage(error,
                              "%s has no effect on a multistage test, whose modules are fixed. Leave it out.",
                              choosing[o]);
    return read_panel(setup, request, error);
}

size_t cat_run_violations(const struct cat_run *run)
{
    g_autofree size_t *items = g_new(size_t, cat_design_length(run->design));
    size_t count = 0;
    for (const struct cat_record *record = run->record; record < run->record + run->done; record++) {
        for (size_t step = 0; step < record->length; step++)
            items[step] = record->response[step].item;
        count += blueprint_check_sequence(run->design->blueprint, items, record->length);
    }
    return count;
}

char *cat_route_name(const struct cat_test *test)
{
    GString *name = g_string_new("");
    for (size_t s = 0; s < test->route.stages; s++)
        g_string_append_printf(name, "%s%s", s ? " " : "",
                               test->design->panel.module[test->route.module[s]].name);
    return g_string_free(name, false);
}

struct route_sums {
    double people, ability, error, squares, se;
};

static int add_route(void *name, void *value, void *table)
{
    const struct route_sums *sums = value;
    table_add_row(table);
    table_put_text(table, "route", name);
    table_put_integer(table, "n", sums->people);
    table_put_number(table, "theta", sums->ability / sums->people);
    table_put_number(table, "rmse", sqrt(sums->squares / sums->people));
    table_put_number(table, "bias", sums->error / sums->people);
    table_put_number(table, "se", sums->se / sums->people);
    return false;
}

static int by_name(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
    return strcmp(first, second);
}

/* Only the answers were kept, and the routes follow from them. */
static struct table *make_routes(const void *component)
{
    SCRATCH(arena);
    const struct cat_run *run = ((const struct cat_trial *)component)->arm->run;
    g_autoptr(GTree) routes = g_tree_new_full(by_name, NULL, g_free, NULL);
    struct cat_test *test = cat_test_new(run->design);
    for (size_t n = 0; n < run->done; n++) {
        const struct cat_record *record = &run->record[n];
        cat_run_seat(run, n, test);
        while (test->count < record->length)
            cat_test_answer(test, record->response[test->count].item, record->response[test->count].score);
        char *name = cat_route_name(test);
        struct route_sums *sums = g_tree_lookup(routes, name) ?: ARENA_NEW(&arena, struct route_sums, 1);
        double error = run->people.truth ? *record->theta - run->people.truth[n] : NAN;
        *sums = (struct route_sums){sums->people + 1, sums->ability + *record->theta, sums->error + error,
                                    sums->squares + error * error, sums->se + record->theta[1]};
        g_tree_replace(routes, name, sums);
    }
    cat_test_free(test);
    struct table *table = table_new(0);
    g_tree_foreach(routes, add_route, table);
    return table;
}

static struct table *make_routing(const void *component)
{
    enum { STEPS = 800 };
    const struct cat_design *design = ((const struct cat_trial *)component)->arm->setup.design;
    const struct cat_panel *panel = &design->panel;
    struct table *table = table_new(0);
    for (size_t stage = 1; stage < panel->stages; stage++)
        for (size_t q = 0, last = SIZE_MAX; q <= STEPS; q++) {
            double theta =
                *design->prior.mean + population_sd(&design->prior, 0) * (8.0 * (double)q / STEPS - 4);
            size_t module = panel_route(panel, stage, theta, NULL);
            if (module == last)
                continue;
            table_add_row(table);
            table_put_integer(table, "stage", (double)stage + 1);
            table_put_text(table, "module", panel->module[last = module].name);
            table_put_number(table, "from_theta", q ? theta : NAN);
        }
    return table;
}

static bool has_panel(const void *component)
{
    return ((const struct cat_trial *)component)->arm->setup.design->panel.stages;
}

const struct table_maker cat_panel_tables[] = {
    {"routes", "the people who took each route through the modules, and their error", make_routes,
     .applies = has_panel},
    {"routing", "the abilities from which each module is the one to take", make_routing,
     .applies = has_panel},
    {0},
};

static int best_first(const void *first, const void *second, void *context)
{
    const struct cat_test *test = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    const size_t *turn = test->design->blueprint->turn;
    int open = (test->standing[b] == STANDING_OPEN) - (test->standing[a] == STANDING_OPEN);
    return open                 ? open
           : turn[a] != turn[b] ? (turn[a] > turn[b] ? 1 : -1)
                                : (test->gain[a] < test->gain[b]) - (test->gain[a] > test->gain[b]);
}

static void add_shadow_item(struct table *table, const struct cat_test *test, size_t item, const char *state)
{
    const struct bank *bank = test->design->bank;
    const struct sheet_column *sets = test->design->blueprint->set_column;
    table_add_row(table);
    table_put_text(table, "item", bank->item[item].name);
    table_put_text(table, "state", state);
    if (sets)
        table_put_text(table, "set", sheet_value(sets, item)->text);
    table_put_number(table, "information",
                     pow(cat_item_steepness(&bank->item[item], bank->traits), 2) *
                         bank_information(&bank->item[item],
                                          bank_predictor(&bank->item[item], bank->traits, test->theta)));
}

struct table *cat_shadow_table(const void *component)
{
    const struct cat_session *cat_session = component;
    const struct cat_test *test = cat_session->test;
    struct table *table = table_new(0);
    g_autofree size_t *items = g_new(size_t, test->design->bank->items);
    size_t count = 0;
    for (size_t step = 0; step < test->count; step++)
        add_shadow_item(table, test, cat_test_item(test, step), "given");
    for (size_t i = 0; cat_session->choice.count && !test->shadow->lost && i < test->design->bank->items; i++)
        if (test->shadow->solver.solution[i] != 0 && test->standing[i] != STANDING_SPENT)
            items[count++] = i;
    g_qsort_with_data(items, (int)count, sizeof *items, best_first, (void *)test);
    for (size_t p = 0; p < count; p++)
        add_shadow_item(table, test, items[p],
                        items[p] == cat_session_item(cat_session) ? "next" : "planned");
    return table;
}

static bool has_shadow(const void *component)
{
    return ((const struct cat_session *)component)->test->shadow;
}

const struct table_maker cat_shadow_tables[] = {
    {"shadow", "the whole test as it is now planned", cat_shadow_table, .applies = has_shadow},
    {0},
};

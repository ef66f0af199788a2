/* The `assemble` operation: forms, or the modules of a multistage test, from a blueprint. */
#include "ops/assemble/assemble.h"

#include "base/text.h"
#include "ops/bank/blueprint.h"
#include "ops/bank/scale.h"

#include <gsl/gsl_cdf.h>
#include <string.h>

enum { MAX_STAGES = 6, MAX_MODULES_A_STAGE = 9, MAX_VARIABLES = 1000000 };

static const struct option options[] = {
    {"blueprint", OPTION_SOURCE,
     .help = "The constraints on each form: a table with condition, min and max."},
    {"forms", OPTION_INTEGER, "1", "How many parallel forms.", .least = 1, .most = MAX_FORMS,
     .needs = "!stages"},
    {"theta", OPTION_LIST,
     .help = "The abilities at which information counts; with stages, one for each module. Unless given, the "
             "bank's mean."},
    {"target", OPTION_LIST, .needs = "!stages",
     .help = "The information to come near at each theta. Unless given, the most."},
    {"stages", OPTION_LIST, .help = "Makes a multistage test: the modules in each stage, as in 1,3,3."},
    BANK_ATTRIBUTES_OPTION(NULL),
    BANK_COLUMNS_OPTION(NULL),
    {0},
};

static void free_assembled(void *component)
{
    struct assembled *assembled = component;
    if (!assembled)
        return;
    arena_clear(&assembled->assembly.arena);
    blueprint_free(assembled->blueprint);
    result_release(assembled->source);
    g_free(assembled);
}

/* The modules of a stage aim at the middles of equal shares of the population. */
static bool read_stages(struct assembled *assembled, const struct request *request, struct error *error)
{
    struct assembly *assembly = &assembled->assembly;
    const struct population *population = &assembly->bank->population;
    double width[MAX_STAGES];
    size_t stages;
    if (!request_numbers(request, "stages", MAX_STAGES, width, &stages, error))
        return false;
    assembly->modules = stages > 0;
    assembly->forms = stages ? 0 : (size_t)request_number(request, "forms");
    for (size_t f = 0; f < assembly->forms; f++)
        assembled->name[f] = arena_printf(&assembly->arena, "%zu", f + 1);
    for (size_t s = 0; s < stages; s++) {
        if (stages < 2 || width[s] != floor(width[s]) || width[s] < 1 ||
            width[s] > (s ? MAX_MODULES_A_STAGE : 1))
            return fail_usage(
                error,
                "stages takes 1 for the first stage, and then 1 to %d modules for each other, as in 1,3,3.",
                MAX_MODULES_A_STAGE);
        for (int m = 0; m < width[s]; m++, assembly->forms++) {
            assembled->stage[assembly->forms] = s + 1;
            assembled->name[assembly->forms] = arena_printf(&assembly->arena, "%zu%c", s + 1, 'a' + m);
            assembly->theta[assembly->forms] =
                *population->mean +
                population_sd(population, 0) * gsl_cdf_ugaussian_Pinv((m + 0.5) / width[s]);
        }
    }
    return true;
}

static bool read_points(struct assembled *assembled, const struct request *request, struct error *error)
{
    struct assembly *assembly = &assembled->assembly;
    size_t given, targets;
    *assembly->theta = *assembly->bank->population.mean;
    if (!request_numbers(request, "theta", assembly->modules ? MAX_FORMS : MAX_POINTS, assembly->theta,
                         &given, error) ||
        !request_numbers(request, "target", MAX_POINTS, assembled->target, &targets, error))
        return false;
    assembly->points = assembly->modules ? assembly->forms : MAX(given, 1);
    if (given && given != assembly->points)
        return fail_usage(error, "theta needs an ability for each of the %zu modules.", assembly->forms);
    if (targets > 1 && targets != assembly->points)
        return fail_usage(error, "target needs one number, or one for each of the %zu in theta.",
                          assembly->points);
    for (size_t k = 0; k < assembly->points; k++)
        if (fabs(assembly->theta[k]) > 1000)
            return fail_usage(error, "theta takes abilities from -1000 to 1000.");
    for (size_t k = 0; targets && k < assembly->points; k++) {
        assembled->target[k] = assembled->target[MIN(k, targets - 1)];
        if (!(assembled->target[k] > 0 && assembled->target[k] < 1e6))
            return fail_usage(error,
                              "target takes amounts of information above 0: 11 is a standard error of 0.3.");
    }
    assembly->target = targets ? assembled->target : NULL;
    return true;
}

static bool prepare(struct assembled *assembled, const struct request *request, struct error *error)
{
    struct assembly *assembly = &assembled->assembly;
    const struct bank *bank = assembly->bank = result_component(assembled->source, "bank");
    if (!request_given(request, "blueprint"))
        return fail_usage(error, "assemble needs a blueprint: a table with the columns condition, min and "
                                 "max. See ogive-assembly(7).");
    if (!bank_is_simple(bank))
        return fail(error, "Forms are assembled for one trait and one class, and %s has several.",
                    bank->name);
    if (!read_stages(assembled, request, error) || !read_points(assembled, request, error))
        return false;
    if (assembly->forms * bank->items > MAX_VARIABLES)
        return fail_usage(
            error, "Forms times items is limited to 1,000,000. Ask for fewer forms, or use a smaller bank.");
    assembly->blueprint = assembled->blueprint = source_blueprint(assembled->source, error);
    return assembly->blueprint && assembly_prepare(assembly, error);
}

static void *start(const struct request *request, struct error *error)
{
    struct assembled *assembled = g_new0(struct assembled, 1);
    assembled->source = request_bank_with_blueprint(request, error);
    if (assembled->source && prepare(assembled, request, error))
        return g_memdup2(&assembled, sizeof assembled); /* a place for it, from which `finish` takes it */
    free_assembled(assembled);
    return NULL;
}

static enum step step(void *state, struct progress *progress, struct error *error)
{
    struct assembly *assembly = &(*(struct assembled **)state)->assembly;
    if (!assembly_is_done(assembly) && !assembly_step(assembly, error))
        return STEP_FAILED;
    progress->mark = assembly->made + assembly->rounds;
    if (assembly->made < assembly->forms)
        g_snprintf(progress->text, sizeof progress->text, "%zu of %zu forms", assembly->made,
                   assembly->forms);
    else
        g_snprintf(progress->text, sizeof progress->text, "improving, round %zu", assembly->rounds + 1);
    return assembly_is_done(assembly) ? STEP_DONE : STEP_MORE;
}

size_t *assembled_items(const struct assembled *assembled, size_t form, size_t *count)
{
    size_t *items = g_new(size_t, assembled->blueprint->items);
    *count = blueprint_list(assembled->blueprint, assembly_form(&assembled->assembly, form), items);
    return items;
}

/* The items that were chosen, each with the forms or modules that hold it. */
static struct bank *make_bank(const struct assembled *assembled, struct error *error)
{
    struct table *rows = table_new(0);
    g_autofree size_t *rows_before = g_new0(size_t, assembled->blueprint->items);
    const char *column = assembled->assembly.modules ? "module" : "forms";
    for (size_t f = 0, count; f < assembled->assembly.forms; f++) {
        g_autofree size_t *items = assembled_items(assembled, f, &count);
        for (const size_t *i = items; i < items + count; i++) {
            if (!rows_before[*i]) {
                table_add_row(rows);
                rows_before[*i] = rows->rows;
                rows_copy(rows, rows->rows - 1, source_rows(assembled->source), *i, true);
                rows_set_text(rows, "forms", rows->rows - 1, NULL);
                rows_set_text(rows, "module", rows->rows - 1, NULL);
            }
            rows_append(rows, column, rows_before[*i] - 1, assembled->name[f]);
        }
    }
    struct bank *bank =
        rows->rows ? bank_from_rows(rows, assembled->assembly.modules ? "the panel" : "the forms", error)
                   : NULL;
    if (!rows->rows)
        fail(error,
             "The best form that meets %s is empty. Give it a length: a row with a min and no condition.",
             assembled->blueprint->name);
    table_free(rows);
    return bank;
}

static void summarize(struct result *result, const struct assembled *assembled, const struct bank *chosen)
{
    const struct assembly *assembly = &assembled->assembly;
    double sum = 0, violations = 0, merit = assembly_merit(assembly);
    for (size_t f = 0; f < assembly->forms; f++) {
        violations += (double)blueprint_violations(assembled->blueprint, assembly_form(assembly, f));
        for (size_t k = 0; k < assembly->points; k++)
            sum += assembly_information(assembly, f, assembly->modules ? f : k);
    }
    table_put_integer(result->summary, "forms", (double)assembly->forms);
    table_put_integer(result->summary, "items", (double)chosen->items);
    table_put_number(result->summary, "information", sum / (double)(assembly->forms * assembly->points));
    if (assembly->target)
        table_put_number(result->summary, "largest_miss", -merit);
    table_put_number(result->summary, "gap", assembly->proven ? 0 : fmax(assembly->bound - merit, 0));
    table_put_integer(result->summary, "violations", violations);
    if (assembly->proven)
        result_note(result, "No form that meets the blueprint is better.");
    else
        result_note(result,
                    "No forms that meet the blueprint are better by more than gap, in units of information.");
    if (assembled->blueprint->longest == assembled->blueprint->items && !assembly->target)
        result_note(result,
                    "The blueprint sets no greatest length. That is a row with a max and no condition.");
}

static struct result *finish(void *state, struct error *error)
{
    struct assembled *assembled = *(struct assembled **)state;
    const struct assembly *assembly = &assembled->assembly;
    if (assembly->made < assembly->forms) {
        fail(error, "The assembly was stopped before it had every form.");
        return NULL;
    }
    struct bank *bank = make_bank(assembled, error);
    if (!bank)
        return NULL;
    struct result *result = result_new("assembly", "%s: %zu %s%s to %s", assembly->bank->name,
                                       assembly->forms, assembly->modules ? "module" : "form",
                                       text_plural(assembly->forms), assembled->blueprint->name);
    result_use_bank(result, assembled->source);
    result_add_notes(result, assembled->source->notes);
    result_note_unmatched(result, assembled->blueprint);
    summarize(result, assembled, bank);
    result->principal = "forms";
    result_attach(result, "assembly", g_steal_pointer((struct assembled **)state), free_assembled,
                  assembled_tables);
    result_add_bank(result, bank);
    result_add_pictures(result, assembled, assembled_pictures);
    return result;
}

static void free_work(void *state)
{
    free_assembled(*(struct assembled **)state);
    g_free(state);
}

static void serialize_work(struct serializer io, void *state)
{
    assembly_serialize(io, &(*(struct assembled **)state)->assembly);
}

static const struct task task = {start, step, finish, .free = free_work, serialize_work};

const struct operation assemble_operation = {
    "assemble",
    "build forms or a multistage test from a bank, to a blueprint",
    "BANK",
    "ogive.assemble(\"bank_teaching\", { blueprint = { { min = 10, max = 10 } }, forms = 2 })",
    {options, stopping_options},
    .task = &task,
    .tables = {assembled_tables, bank_tables, conversion_tables},
    .made_again = true,
};

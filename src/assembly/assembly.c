#include "assembly/assembly.h"

#include "assembly/conflict.h"
#include "assembly/forms.h"
#include "assembly/solver.h"
#include "base/random.h"
#include "estimate/scoring/sum_score.h"

#include <string.h>

enum { EXACT_NODES = 20000, FIRST_NODES = 200, ROUND_NODES = 200, JOINT_NODES = 3000 };
/* A round may change about so many of a form's items, for any of about so many others. */
enum { RELEASED_ITEMS = 10, OFFERED_ITEMS = 80 };
enum { IDLE_ROUNDS_A_FORM = 25, ROUNDS_A_FORM = 150, MAX_JOINT_VARIABLES = 200000 };
/* Forms this near to the bound, as a share of their information, are not improved. */
static const double NEAR_ENOUGH = 0.005;

bool assembly_prepare(struct assembly *assembly, struct error *error)
{
    size_t items = assembly->bank->items;
    assembly->information = ARENA_NEW(&assembly->arena, double, assembly->points *items);
    assembly->chosen =
        ARENA_NEW(&assembly->arena, double, assembly->forms * assembly->blueprint->program.variables->len);
    for (size_t k = 0; k < assembly->points; k++)
        for (size_t i = 0; i < items; i++) {
            double information = item_information_at(&assembly->bank->item[i], assembly->theta[k]);
            /* Tiny coefficients only upset the simplex. */
            assembly->information[k * items + i] = information < 1e-8 ? 0 : information;
        }
    return glpk_open(error);
}

double assembly_information(const struct assembly *assembly, size_t form, size_t point)
{
    const double *chosen = assembly_form(assembly, form);
    double sum = 0;
    for (size_t i = 0; i < assembly->bank->items; i++)
        sum += chosen[i] * assembly->information[point * assembly->bank->items + i];
    return sum;
}

static double merit_of_form(const struct assembly *assembly, size_t form)
{
    if (assembly->modules)
        return assembly_information(assembly, form, form);
    double merit = 0;
    for (size_t k = 0; k < assembly->points; k++) {
        double information = assembly_information(assembly, form, k);
        merit = assembly->target ? fmin(merit, -fabs(information - assembly->target[k]))
                                 : merit + information / (double)assembly->points;
    }
    return merit;
}

static size_t worst_form(const struct assembly *assembly)
{
    size_t worst = 0;
    for (size_t f = 1; f < assembly->forms; f++)
        if (merit_of_form(assembly, f) < merit_of_form(assembly, worst))
            worst = f;
    return worst;
}

double assembly_merit(const struct assembly *assembly)
{
    if (assembly->target)
        return merit_of_form(assembly, worst_form(assembly));
    double sum = 0;
    for (size_t k = 0; k < assembly->points; k++) {
        double least = INFINITY, most = 0;
        for (size_t f = 0; f < assembly->forms; f++) {
            double information = assembly_information(assembly, assembly->modules ? k : f, k);
            least = fmin(least, information);
            most = fmax(most, information);
        }
        sum += least - SPREAD_PENALTY * (most - least);
    }
    return sum / (double)assembly->points;
}

static double tolerance_of(const struct assembly *assembly)
{
    double size = assembly->target ? 0 : assembly->bound;
    for (size_t k = 0; assembly->target && k < assembly->points; k++)
        size += assembly->target[k] / (double)assembly->points;
    return NEAR_ENOUGH * size;
}

static bool is_exact(const struct assembly *assembly)
{
    return assembly->forms == 1 && !assembly->target;
}

/* Solves for the blocks, and keeps the forms of those that are whole. */
static enum solved solve(struct assembly *assembly, const struct form_block *block, size_t blocks, bool aim,
                         struct effort effort, double *bound)
{
    SCRATCH(arena);
    SCRATCH_PROGRAM program = forms_program(assembly, block, blocks, aim);
    struct solver solver = solver_new(&program, &arena);
    enum solved solved = solver_run(&solver, effort);
    size_t size = assembly->blueprint->program.variables->len;
    for (size_t b = 0; is_solved(solved) && b < blocks && block[b].whole; b++)
        memcpy(assembly_form(assembly, block[b].form), solver.solution + b * size, size * sizeof(double));
    if (bound)
        *bound = solver.bound;
    return solved;
}

static bool report_conflict(const struct assembly *assembly, const struct form_block *block, size_t blocks,
                            struct error *error)
{
    SCRATCH_PROGRAM program = forms_program(assembly, block, blocks, false);
    g_autofree char *what =
        blocks * block->copies == 1
            ? g_strdup_printf("No form of %s", assembly->bank->name)
            : g_strdup_printf("No %zu forms of %s", assembly->forms, assembly->bank->name);
    return conflict_report(assembly->blueprint, &program, what, error);
}

/* When making them in turn has failed: finds any forms at all, or the simplest reason why there are none. */
static bool make_all_at_once(struct assembly *assembly, struct error *error)
{
    const struct effort effort = {JOINT_NODES, 1e-6, -INFINITY};
    struct form_block block[MAX_FORMS], mean = {.copies = assembly->forms};
    assembly->made = 0;
    for (size_t f = 0; f < assembly->forms; f++)
        block[f] = (struct form_block){f, 1, .whole = true};
    if (solve(assembly, block, 1, false, effort, NULL) == SOLVED_IMPOSSIBLE)
        return report_conflict(assembly, block, 1, error);
    if (solve(assembly, &mean, 1, false, effort, NULL) == SOLVED_IMPOSSIBLE)
        return report_conflict(assembly, &mean, 1, error);
    enum solved solved = assembly->forms * assembly->forms * assembly->bank->items / 2 > MAX_JOINT_VARIABLES
                             ? SOLVED_UNKNOWN
                             : solve(assembly, block, assembly->forms, false, effort, NULL);
    if (solved == SOLVED_IMPOSSIBLE)
        return report_conflict(assembly, block, assembly->forms, error);
    assembly->made = solved == SOLVED_UNKNOWN ? 0 : assembly->forms;
    return assembly->made || fail(error,
                                  "The solver found no forms that meet %s, nor proved that there are none. "
                                  "Ease its tightest rows, or ask for fewer forms.",
                                  assembly->blueprint->name);
}

static bool make_next(struct assembly *assembly, struct error *error)
{
    struct form_block block[MAX_FORMS] = {{assembly->made, 1, .whole = true}};
    size_t blocks = 1, left = assembly->forms - assembly->made - 1;
    for (size_t copies = assembly->modules ? 1 : left; left > 0; left -= copies)
        block[blocks++] = (struct form_block){assembly->forms - left, .copies = copies};
    struct effort effort = {is_exact(assembly) ? EXACT_NODES : FIRST_NODES,
                            fmax(tolerance_of(assembly) / 4, 1e-7), -INFINITY};
    enum solved solved =
        solve(assembly, block, blocks, true, effort, assembly->made ? NULL : &assembly->bound);
    if (!is_solved(solved))
        return make_all_at_once(assembly, error);
    assembly->proven = assembly->forms == 1 && solved == SOLVED_BEST;
    assembly->made++;
    return true;
}

/* The items of a set are released or offered together, or a form could never change its sets. */
static bool *draw_held(const struct assembly *assembly, const struct form_block *block, size_t blocks,
                       struct random *random)
{
    const struct blueprint *blueprint = assembly->blueprint;
    size_t size = blueprint->program.variables->len;
    bool *held = g_new(bool, size);
    double length = 0;
    for (size_t i = 0; i < blueprint->items; i++)
        length += assembly_form(assembly, block->form)[i];
    for (size_t v = size; v-- > 0;) {
        bool used = false;
        for (size_t b = 0; b < blocks; b++)
            used |= assembly_form(assembly, block[b].form)[v] != 0;
        double chance = used ? RELEASED_ITEMS / fmax(length, 1) : OFFERED_ITEMS / (double)blueprint->items;
        bool in_set = v < blueprint->items && blueprint->set_of[v] != NO_SET;
        held[v] = in_set ? held[blueprint->items + blueprint->set_of[v]] : random_uniform(random) > chance;
    }
    return held;
}

/* Solves again for part of the worst form, every other time with part of another. */
static void improve(struct assembly *assembly)
{
    struct random random = random_stream(0, assembly->rounds++);
    size_t forms = assembly->forms, blocks = forms > 1 && assembly->rounds % 2 ? 2 : 1;
    size_t first = assembly->modules ? random_bits(&random) % forms : worst_form(assembly);
    struct form_block block[2] = {
        {first, 1, .whole = true},
        {(first + 1 + random_bits(&random) % MAX(forms - 1, 1)) % forms, 1, .whole = true}};
    g_autofree bool *held = draw_held(assembly, block, blocks, &random);
    double floor = assembly->modules ? 0 : assembly_merit(assembly),
           step = tolerance_of(assembly) / 20 + 1e-9;
    for (size_t b = 0; b < blocks; b++) {
        block[b].held = held;
        floor += assembly->modules ? merit_of_form(assembly, block[b].form) / (double)forms : 0;
    }
    enum solved solved =
        solve(assembly, block, blocks, true, (struct effort){ROUND_NODES, step, floor + step}, NULL);
    assembly->idle_rounds = is_solved(solved) ? 0 : assembly->idle_rounds + 1;
}

bool assembly_step(struct assembly *assembly, struct error *error)
{
    if (assembly->made < assembly->forms)
        return make_next(assembly, error);
    improve(assembly);
    return true;
}

bool assembly_is_done(const struct assembly *assembly)
{
    return assembly->made == assembly->forms &&
           (assembly->proven || assembly->bound - assembly_merit(assembly) <= tolerance_of(assembly) ||
            assembly->idle_rounds >= IDLE_ROUNDS_A_FORM * MIN(assembly->forms + 1, 4) ||
            assembly->rounds >= ROUNDS_A_FORM * assembly->forms);
}

void assembly_serialize(struct serializer io, struct assembly *assembly)
{
    const struct blueprint *blueprint = assembly->blueprint;
    serialize_count(io, "made", &assembly->made, assembly->forms);
    serialize_count(io, "rounds", &assembly->rounds, SIZE_MAX);
    serialize_count(io, "idle rounds", &assembly->idle_rounds, SIZE_MAX);
    serialize_finite(io, "bound", &assembly->bound, 1);
    serialize_flag(io, "proven", &assembly->proven);
    serialize_finite(io, "chosen", assembly->chosen, assembly->made * blueprint->program.variables->len);
    for (size_t f = 0; serializer_is_reading(io) && serializer_ok(io) && f < assembly->made; f++) {
        double *form = assembly_form(assembly, f);
        for (size_t i = 0; i < blueprint->items; i++)
            serializer_require(io, form[i] == 0 || form[i] == 1, "chosen");
        blueprint_complete(blueprint, form);
        serializer_require(io, blueprint_violations(blueprint, form) == 0, "chosen");
    }
}

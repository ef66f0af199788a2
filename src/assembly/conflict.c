#include "assembly/conflict.h"

#include "assembly/solver.h"
#include "base/pool.h"

#include <string.h>

static const struct effort EFFORT = {2000, 1e-6, -INFINITY};
/* The search for a smaller conflict ends once its trials add up to so many terms. */
static const double MAX_TRIAL_TERMS = 3e7;

struct inquiry {
    struct program program;
    struct solver solver;
    size_t constraints;
    bool *waived;
    double terms;
    bool doubtful; /* some trial was not decided */
};

static enum solved try_with(struct inquiry *inquiry, const bool *chosen)
{
    for (size_t c = 0; c < inquiry->constraints; c++)
        inquiry->waived[c] = !chosen[c];
    inquiry->terms += MAX(inquiry->program.terms->len, 5000);
    enum solved solved = pool_called_off() ? SOLVED_UNKNOWN : solver_run(&inquiry->solver, EFFORT);
    inquiry->doubtful |= solved == SOLVED_UNKNOWN;
    return solved;
}

/* Leaves out each constraint without which the rest still conflict. Returns how many remain. */
static size_t shrink(struct inquiry *inquiry, bool *chosen)
{
    size_t count = 0;
    for (size_t c = inquiry->constraints; c-- > 0;) {
        chosen[c] = false;
        count += chosen[c] = try_with(inquiry, chosen) != SOLVED_IMPOSSIBLE;
    }
    return count;
}

static void add_those_met(const struct inquiry *inquiry, bool *chosen)
{
    const struct program *program = &inquiry->program;
    g_autofree bool *broken = g_new0(bool, inquiry->constraints);
    for (size_t r = 0; r < program->rows->len; r++)
        if (program_row(program, r)->owner != NO_OWNER &&
            !program_row_holds(program, program_row(program, r), inquiry->solver.solution))
            broken[program_row(program, r)->owner] = true;
    for (size_t c = 0; c < inquiry->constraints; c++)
        chosen[c] |= !broken[c];
}

/* Adds to constraints that have just been met until no more can be. Every conflict has one of the rest. */
static void grow(struct inquiry *inquiry, bool *chosen)
{
    add_those_met(inquiry, chosen);
    for (size_t c = 0; c < inquiry->constraints; c++) {
        if (chosen[c])
            continue;
        chosen[c] = true;
        if ((chosen[c] = is_solved(try_with(inquiry, chosen))))
            add_those_met(inquiry, chosen);
    }
}

/* The fewest constraints that include one from each row of `cover`, if they are fewer than `size`. */
static enum solved choose_fewer(const struct program *cover, size_t size, bool *chosen)
{
    SCRATCH(arena);
    struct solver solver = solver_new(cover, &arena);
    enum solved solved = solver_run(&solver, (struct effort){EFFORT.nodes, 0.1, 0.5 - (double)size});
    for (size_t c = 0; c < cover->variables->len; c++)
        chosen[c] = solver.solution[c] != 0;
    return solved;
}

/* By implicit hitting sets (Ignatiev et al. 2015). Returns whether `conflict` ends as a smallest. */
static bool look_for_smaller(struct inquiry *inquiry, bool *conflict, size_t size)
{
    SCRATCH_PROGRAM cover = program_new();
    g_autofree bool *chosen = g_new0(bool, inquiry->constraints);
    for (size_t c = 0; c < inquiry->constraints; c++)
        program_add_variable(&cover, (struct program_variable){-1, 0, 1, true});
    for (inquiry->terms = 0; inquiry->terms < MAX_TRIAL_TERMS;) {
        enum solved solved = choose_fewer(&cover, size, chosen);
        if (solved != SOLVED_BEST)
            return solved == SOLVED_IMPOSSIBLE;
        solved = try_with(inquiry, chosen);
        if (solved == SOLVED_IMPOSSIBLE)
            memcpy(conflict, chosen, inquiry->constraints);
        if (!is_solved(solved))
            return solved == SOLVED_IMPOSSIBLE;
        grow(inquiry, chosen);
        program_add_row(&cover, NO_OWNER, 1, INFINITY);
        for (size_t c = 0; c < inquiry->constraints; c++)
            program_add_term(&cover, c, !chosen[c]);
    }
    return false;
}

/* Sets `conflict`, by constraint. Returns false if the search was cut short, so that a smaller set may exist.
 */
static bool find_conflict(const struct blueprint *blueprint, const struct program *program, bool *conflict)
{
    SCRATCH(arena);
    struct inquiry inquiry = {*program, .constraints = blueprint->constraints};
    inquiry.program.waived = inquiry.waived = ARENA_NEW(&arena, bool, blueprint->constraints);
    inquiry.solver = solver_new(&inquiry.program, &arena);
    memset(conflict, true, blueprint->constraints);
    size_t size = shrink(&inquiry, conflict);
    return look_for_smaller(&inquiry, conflict, size) && !inquiry.doubtful;
}

bool conflict_report(const struct blueprint *blueprint, const struct program *program, const char *what,
                     struct error *error)
{
    g_autofree bool *conflict = g_new(bool, blueprint->constraints);
    bool smallest = find_conflict(blueprint, program, conflict);
    size_t count = 0;
    for (size_t c = 0; c < blueprint->constraints; c++)
        count += conflict[c];
    g_autoptr(GString) list = g_string_new("");
    blueprint_append_constraints(list, blueprint, conflict);
    if (count == 1)
        return fail(error, "%s can meet %s. Ease this constraint, or add items: %s.", what, blueprint->name,
                    list->str);
    return fail(error, "%s can meet %s. These %zu constraints conflict%s, so ease one or add items: %s.",
                what, blueprint->name, count, smallest ? ", and no fewer do" : "", list->str);
}

#include "assembly/glpk.h"

#include "base/arena.h"
#include "base/pool.h"
#include "system/library.h"

#include <glpk.h>
#include <pthread.h>
#include <setjmp.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(add_cols) F(add_rows) F(create_prob) F(delete_prob) F(error_hook) F(free_env) F(get_col_prim) \
    F(get_col_stat) F(get_row_dual) F(get_row_stat) F(get_status) F(init_env) F(init_iocp) F(init_smcp) \
    F(intopt) F(ios_best_node) F(ios_get_prob) F(ios_node_bound) F(ios_reason) F(ios_terminate) \
    F(mip_col_val) F(mip_obj_val) F(mip_status) F(set_col_bnds) F(set_col_kind) F(set_col_stat) \
    F(set_mat_row) F(set_obj_coef) F(set_obj_dir) F(set_row_bnds) F(set_row_stat) F(simplex) F(std_basis) \
    F(term_hook)
/* clang-format on */

#define POINTER(name) __typeof__(glp_##name) *(name);
#define SYMBOL(name) {"glp_" #name, (void **)&glp.name},

static struct {
    FUNCTIONS(POINTER)
} glp;

/* A cycling simplex is cut off here. */
enum { MAX_PIVOTS = 1000000 };

bool glpk_open(struct error *error)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(SYMBOL)};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool opened;
    pthread_mutex_lock(&lock);
    const char *fault = opened ? NULL : library_open("glpk", 40, symbols, G_N_ELEMENTS(symbols));
    opened = !fault;
    pthread_mutex_unlock(&lock);
    return !fault || fail(error, "Blueprints need GLPK (on Debian, install libglpk40): %s.", fault);
}

bool subproblem_is_basic(const struct subproblem *part, size_t variable)
{
    return part->variable_status[variable] == GLP_BS;
}

/* A part as GLPK has it. It counts from 1, so 0 marks what was left out. */
struct problem {
    struct subproblem *part;
    glp_prob *lp;
    int *column, *row; /* by variable, and by row of the program */
    double *scale;     /* by row */
    int *index;        /* of one row's terms */
    double *factor;
    struct effort effort;
    bool close_enough;
};

static int bound_type(double low, double high)
{
    if (isinf(low))
        return isinf(high) ? GLP_FR : GLP_UP;
    return isinf(high) ? GLP_LO : low == high ? GLP_FX : GLP_DB;
}

static void load_columns(struct problem *problem)
{
    const struct subproblem *part = problem->part;
    size_t variables = part->program->variables->len;
    int columns = 0;
    double constant = 0;
    for (size_t v = 0; v < variables; v++)
        if (part->open[v])
            problem->column[v] = ++columns;
        else
            constant += program_variable(part->program, v)->gain * part->value[v];
    glp.add_cols(problem->lp, MAX(columns, 1));
    glp.set_obj_coef(problem->lp, 0, constant);
    for (size_t v = 0; v < variables; v++) {
        const struct program_variable *variable = program_variable(part->program, v);
        int column = problem->column[v];
        if (!column)
            continue;
        glp.set_col_bnds(problem->lp, column, bound_type(variable->low, variable->high), variable->low,
                         variable->high);
        glp.set_obj_coef(problem->lp, column, variable->gain);
        glp.set_col_kind(problem->lp, column, variable->whole ? GLP_IV : GLP_CV);
        glp.set_col_stat(problem->lp, column, part->variable_status[v] ?: GLP_NL);
    }
}

/* A row that cannot fail is left out, unless the basis needs it. */
static void load_row(struct problem *problem, size_t r)
{
    const struct subproblem *part = problem->part;
    const struct inequality *row = program_row(part->program, r);
    double held = 0, least = 0, most = 0, largest = 0;
    int count = 0, status = part->row_status[r] ?: GLP_BS;
    for (size_t t = row->first; t < row->end; t++) {
        const struct term *term = program_term(part->program, t);
        if (!problem->column[term->variable]) {
            held += term->factor * part->value[term->variable];
            continue;
        }
        const struct program_variable *variable = program_variable(part->program, term->variable);
        least += term->factor * (term->factor > 0 ? variable->low : variable->high);
        most += term->factor * (term->factor > 0 ? variable->high : variable->low);
        largest = MAX(largest, fabs(term->factor));
        problem->index[++count] = problem->column[term->variable];
        problem->factor[count] = term->factor;
    }
    bool waived = program_waives(part->program, row);
    double scale = problem->scale[r] = count ? 1 / largest : 1;
    double low = waived ? -INFINITY : row->low - held, high = waived ? INFINITY : row->high - held;
    if (least >= low && most <= high && status == GLP_BS)
        return;
    for (int k = 1; k <= count; k++)
        problem->factor[k] *= scale;
    problem->row[r] = glp.add_rows(problem->lp, 1);
    glp.set_row_bnds(problem->lp, problem->row[r], bound_type(low * scale, high * scale), low * scale,
                     high * scale);
    glp.set_mat_row(problem->lp, problem->row[r], count, problem->index, problem->factor);
    glp.set_row_stat(problem->lp, problem->row[r], status);
}

static enum solved run_simplex(const struct problem *problem)
{
    glp_smcp settings;
    glp.init_smcp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.it_lim = MAX_PIVOTS;
    if (glp.simplex(problem->lp, &settings) != 0) {
        glp.std_basis(problem->lp);
        if (glp.simplex(problem->lp, &settings) != 0)
            return SOLVED_UNKNOWN;
    }
    int status = glp.get_status(problem->lp);
    return status == GLP_OPT ? SOLVED_BEST : status == GLP_NOFEAS ? SOLVED_IMPOSSIBLE : SOLVED_UNKNOWN;
}

static enum solved relax(struct problem *problem)
{
    struct subproblem *part = problem->part;
    enum solved solved = run_simplex(problem);
    for (size_t v = 0; v < part->program->variables->len; v++) {
        int column = problem->column[v];
        part->variable_status[v] = column ? glp.get_col_stat(problem->lp, column) : 0;
        if (column)
            part->value[v] = glp.get_col_prim(problem->lp, column);
    }
    for (size_t r = 0; r < part->program->rows->len; r++) {
        int row = problem->row[r];
        part->row_status[r] = row ? glp.get_row_stat(problem->lp, row) : 0;
        part->price[r] = row ? glp.get_row_dual(problem->lp, row) * problem->scale[r] : 0;
    }
    return solved;
}

static bool has_solution(glp_prob *lp)
{
    return glp.mip_status(lp) == GLP_OPT || glp.mip_status(lp) == GLP_FEAS;
}

static void watch(glp_tree *tree, void *context)
{
    struct problem *problem = context;
    if (glp.ios_reason(tree) != GLP_ISELECT)
        return;
    glp_prob *lp = glp.ios_get_prob(tree);
    double best = fmax(problem->effort.floor, has_solution(lp) ? glp.mip_obj_val(lp) : -INFINITY);
    problem->close_enough =
        glp.ios_node_bound(tree, glp.ios_best_node(tree)) <= best + problem->effort.tolerance;
    if (problem->close_enough || problem->effort.nodes-- == 0 || pool_called_off())
        glp.ios_terminate(tree);
}

static enum solved branch(struct problem *problem)
{
    struct subproblem *part = problem->part;
    enum solved solved = run_simplex(problem);
    if (solved != SOLVED_BEST)
        return solved;
    glp_iocp settings;
    glp.init_iocp(&settings);
    settings.msg_lev = GLP_MSG_OFF;
    settings.tol_int = 1e-7;
    settings.cb_func = watch;
    settings.cb_info = problem;
    bool complete = glp.intopt(problem->lp, &settings) == 0 || problem->close_enough;
    if (!has_solution(problem->lp) || glp.mip_obj_val(problem->lp) <= problem->effort.floor)
        return complete ? SOLVED_IMPOSSIBLE : SOLVED_UNKNOWN;
    for (size_t v = 0; v < part->program->variables->len; v++)
        if (problem->column[v])
            part->value[v] = glp.mip_col_val(problem->lp, problem->column[v]);
    return complete ? SOLVED_BEST : SOLVED_FOUND;
}

static int say_nothing(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *text)
{
    return 1;
}

static void escape(void *context)
{
    longjmp(*(jmp_buf *)context, 1);
}

/* GLPK's memory belongs to the thread, and a test may move to another, so none is kept between calls. Left to
 * itself it would print and abort on a numerical failure. */
static enum solved run_guarded(struct problem *problem, enum solved (*work)(struct problem *problem))
{
    jmp_buf way_out;
    bool ours = glp.init_env() == 0;
    if (setjmp(way_out)) {
        glp.free_env();
        return SOLVED_UNKNOWN;
    }
    glp.term_hook(say_nothing, NULL);
    glp.error_hook(escape, &way_out);
    problem->lp = glp.create_prob();
    glp.set_obj_dir(problem->lp, GLP_MAX);
    load_columns(problem);
    for (size_t r = 0; r < problem->part->program->rows->len; r++)
        load_row(problem, r);
    enum solved solved = work(problem);
    glp.delete_prob(problem->lp);
    glp.term_hook(NULL, NULL);
    glp.error_hook(NULL, NULL);
    if (ours)
        glp.free_env();
    return solved;
}

static enum solved run(struct subproblem *part, struct effort effort,
                       enum solved (*work)(struct problem *problem))
{
    SCRATCH(arena);
    size_t variables = part->program->variables->len, rows = part->program->rows->len;
    struct problem problem = {part,
                              .column = ARENA_NEW(&arena, int, variables),
                              .row = ARENA_NEW(&arena, int, rows),
                              .scale = ARENA_NEW(&arena, double, rows),
                              .index = ARENA_NEW(&arena, int, variables + 1),
                              .factor = ARENA_NEW(&arena, double, variables + 1),
                              .effort = effort};
    return run_guarded(&problem, work);
}

enum solved subproblem_relax(struct subproblem *part)
{
    return run(part, (struct effort){0}, relax);
}

enum solved subproblem_branch(struct subproblem *part, struct effort effort)
{
    return run(part, effort, branch);
}

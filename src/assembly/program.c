#include "assembly/program.h"

struct program program_new(void)
{
    return (struct program){g_array_new(false, false, sizeof(struct program_variable)),
                            g_array_new(false, false, sizeof(struct inequality)),
                            .terms = g_array_new(false, false, sizeof(struct term))};
}

void program_clear(struct program *program)
{
    g_clear_pointer(&program->variables, g_array_unref);
    g_clear_pointer(&program->rows, g_array_unref);
    g_clear_pointer(&program->terms, g_array_unref);
}

size_t program_add_variable(struct program *program, struct program_variable variable)
{
    return g_array_append_val(program->variables, variable)->len - 1;
}

void program_add_row(struct program *program, size_t owner, double low, double high)
{
    struct inequality row = {low, high, owner, program->terms->len, program->terms->len};
    g_array_append_val(program->rows, row);
}

void program_add_term(struct program *program, size_t variable, double factor)
{
    if (factor == 0)
        return;
    g_array_append_vals(program->terms, &(struct term){variable, factor}, 1);
    g_array_index(program->rows, struct inequality, program->rows->len - 1).end++;
}

static double row_sum(const struct program *program, const struct inequality *row, const double *value)
{
    double sum = 0;
    for (size_t t = row->first; t < row->end; t++)
        sum += program_term(program, t)->factor * value[program_term(program, t)->variable];
    return sum;
}

bool program_row_holds(const struct program *program, const struct inequality *row, const double *value)
{
    double sum = row_sum(program, row, value), slack = 1e-6 * (1 + fabs(sum));
    return sum >= row->low - slack && sum <= row->high + slack;
}

double program_objective(const struct program *program, const double *value)
{
    double sum = 0;
    for (size_t v = 0; v < program->variables->len; v++)
        sum += program_variable(program, v)->gain * value[v];
    return sum;
}

#include "assembly/forms.h"

struct builder {
    struct program program;
    const struct assembly *assembly;
    const struct blueprint *blueprint;
    const struct form_block *block;
    size_t blocks, settled;
    size_t settled_form[MAX_FORMS];
};

static size_t variable_of(const struct builder *builder, size_t block, size_t item)
{
    return block * builder->blueprint->program.variables->len + item;
}

static bool may_have(const struct builder *builder, size_t block, size_t item)
{
    return program_variable(&builder->program, variable_of(builder, block, item))->high > 0;
}

static bool is_taken(const struct builder *builder, size_t item)
{
    for (size_t s = 0; builder->blueprint->constraint->covers[item] && s < builder->settled; s++)
        if (assembly_form(builder->assembly, builder->settled_form[s])[item] != 0)
            return true;
    return false;
}

static void add_block(struct builder *builder, size_t b)
{
    const struct program *one = &builder->blueprint->program;
    const struct form_block *block = &builder->block[b];
    for (size_t v = 0; v < one->variables->len; v++) {
        bool is_item = v < builder->blueprint->items;
        struct program_variable variable = {.high = !(is_item && is_taken(builder, v)),
                                            .whole = block->whole};
        if (is_item && block->held && block->held[v])
            variable.low = variable.high = assembly_form(builder->assembly, block->form)[v];
        program_add_variable(&builder->program, variable);
    }
    for (size_t r = 0; r < one->rows->len; r++) {
        const struct inequality *row = program_row(one, r);
        program_add_row(&builder->program, row->owner, row->low, row->high);
        for (const struct term *term = program_term(one, row->first); term < program_term(one, row->end);
             term++)
            if (may_have(builder, b, term->variable))
                program_add_term(&builder->program, variable_of(builder, b, term->variable), term->factor);
    }
}

static void add_unshared(struct builder *builder)
{
    for (size_t i = 0; i < builder->blueprint->items; i++) {
        size_t takers = 0;
        for (size_t b = 0; b < builder->blocks; b++)
            takers += may_have(builder, b, i) * builder->block[b].copies;
        if (takers < 2 || !builder->blueprint->constraint->covers[i])
            continue;
        program_add_row(&builder->program, 0, -INFINITY, 1);
        for (size_t b = 0; b < builder->blocks; b++)
            program_add_term(&builder->program, variable_of(builder, b, i), (double)builder->block[b].copies);
    }
}

static void add_pair_row(struct builder *builder, double low, size_t first, size_t second)
{
    program_add_row(&builder->program, NO_OWNER, low, INFINITY);
    program_add_term(&builder->program, first, 1);
    program_add_term(&builder->program, second, -1);
}

/* A variable for each item says that both blocks have it. Within one block it counts the item's repeats,
 * which are no more than the pairs of forms that share it. */
static void add_overlap_between(struct builder *builder, size_t owner, size_t a, size_t b)
{
    const struct form_constraint *overlap = &builder->blueprint->constraint[owner];
    struct program *program = &builder->program;
    double copies = (double)builder->block[a].copies;
    size_t first = program->variables->len;
    for (size_t i = 0; i < builder->blueprint->items; i++) {
        if (!overlap->covers[i] || !may_have(builder, a, i) || !may_have(builder, b, i))
            continue;
        size_t both = program_add_variable(program, (struct program_variable){.high = a == b ? copies : 1});
        program_add_row(program, NO_OWNER, -1, INFINITY);
        program_add_term(program, both, 1);
        program_add_term(program, variable_of(builder, a, i), a == b ? -copies : -1);
        program_add_term(program, variable_of(builder, b, i), a == b ? 0 : -1);
        if (a != b && overlap->low > 0) {
            add_pair_row(builder, 0, variable_of(builder, a, i), both);
            add_pair_row(builder, 0, variable_of(builder, b, i), both);
        }
    }
    program_add_row(program, owner, a == b ? -INFINITY : overlap->low,
                    overlap->high * (a == b ? copies * (copies - 1) / 2 : 1));
    for (size_t v = first; v < program->variables->len; v++)
        program_add_term(program, v, 1);
}

static void add_overlap(struct builder *builder, size_t owner)
{
    const struct form_constraint *overlap = &builder->blueprint->constraint[owner];
    for (size_t b = 0; b < builder->blocks; b++) {
        for (size_t s = 0; s < builder->settled; s++) {
            const double *form = assembly_form(builder->assembly, builder->settled_form[s]);
            program_add_row(&builder->program, owner, overlap->low, overlap->high);
            for (size_t i = 0; i < builder->blueprint->items; i++)
                program_add_term(&builder->program, variable_of(builder, b, i), overlap->covers[i] * form[i]);
        }
        for (size_t a = 0; a < b + (builder->block[b].copies > 1); a++)
            add_overlap_between(builder, owner, a, b);
    }
}

/* low <= the block's information at a point + factor * variable <= high */
static void add_information_row(struct builder *builder, size_t block, size_t point, struct term term,
                                double low, double high)
{
    size_t items = builder->blueprint->items;
    program_add_row(&builder->program, NO_OWNER, low, high);
    program_add_term(&builder->program, term.variable, term.factor);
    for (size_t i = 0; i < items; i++)
        if (may_have(builder, block, i))
            program_add_term(&builder->program, variable_of(builder, block, i),
                             builder->assembly->information[point * items + i]);
}

static void aim_at_target(struct builder *builder)
{
    const struct assembly *assembly = builder->assembly;
    size_t miss = program_add_variable(&builder->program, (struct program_variable){-1, .high = INFINITY});
    for (size_t b = 0; b < builder->blocks; b++)
        for (size_t k = 0; k < assembly->points; k++) {
            add_information_row(builder, b, k, (struct term){miss, 1}, assembly->target[k], INFINITY);
            add_information_row(builder, b, k, (struct term){miss, -1}, -INFINITY, assembly->target[k]);
        }
}

static void aim_at_parallel(struct builder *builder, size_t point)
{
    double points = (double)builder->assembly->points;
    struct program_variable least = {(1 + SPREAD_PENALTY) / points, .high = INFINITY},
                            most = {-SPREAD_PENALTY / points, .high = INFINITY};
    for (size_t s = 0; s < builder->settled; s++) {
        double information = assembly_information(builder->assembly, builder->settled_form[s], point);
        least.high = fmin(least.high, information);
        most.low = fmax(most.low, information);
    }
    size_t lower = program_add_variable(&builder->program, least),
           upper = program_add_variable(&builder->program, most);
    for (size_t b = 0; b < builder->blocks; b++) {
        add_information_row(builder, b, point, (struct term){lower, -1}, 0, INFINITY);
        add_information_row(builder, b, point, (struct term){upper, -1}, -INFINITY, 0);
    }
}

/* For one form, or for modules. */
static void aim_at_sum(struct builder *builder)
{
    const struct assembly *assembly = builder->assembly;
    size_t items = builder->blueprint->items;
    for (size_t b = 0; b < builder->blocks; b++)
        for (size_t k = 0; k < assembly->points; k++)
            for (size_t i = 0; (!assembly->modules || k == builder->block[b].form) && i < items; i++)
                program_variable(&builder->program, variable_of(builder, b, i))->gain +=
                    assembly->information[k * items + i] / (double)assembly->points;
}

struct program forms_program(const struct assembly *assembly, const struct form_block *block, size_t blocks,
                             bool aim)
{
    struct builder builder = {program_new(), assembly, assembly->blueprint, block, .blocks = blocks};
    for (size_t f = 0; f < assembly->made; f++) {
        size_t b = 0;
        while (b < blocks && block[b].form != f)
            b++;
        if (b == blocks)
            builder.settled_form[builder.settled++] = f;
    }
    for (size_t b = 0; b < blocks; b++)
        add_block(&builder, b);
    add_unshared(&builder);
    for (size_t c = 0; c < builder.blueprint->constraints; c++)
        if (builder.blueprint->constraint[c].type == CONSTRAINT_OVERLAP)
            add_overlap(&builder, c);
    if (aim && assembly->target)
        aim_at_target(&builder);
    else if (aim && (assembly->modules || assembly->forms == 1))
        aim_at_sum(&builder);
    else
        for (size_t k = 0; aim && k < assembly->points; k++)
            aim_at_parallel(&builder, k);
    return builder.program;
}

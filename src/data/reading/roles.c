/* The roles that the user gave. Columns left over get a proposal (proposal.c). */
#include "base/text.h"
#include "data/reading/steps.h"

#include <string.h>

const char *const role_names[] = {"item", "id", "covariate", "weight", "count", "total", "ignored", NULL};

struct assignment {
    struct reading *reading;
    struct column_names names;
    bool *chosen, *settled;
    bool allowed[COLUMN_ROLES]; /* to be proposed */
};

static bool is_single(enum column_role role)
{
    return role == AS_ID || role == AS_WEIGHT || role == AS_COUNT;
}

static void assign(struct assignment *assignment, size_t column, enum column_role role)
{
    struct coding *coding = assignment->reading->coding;
    for (size_t c = 0; is_single(role) && c < assignment->reading->sheet->columns; c++)
        if (assignment->settled[c] && coding[c].role == role)
            coding[c].role = AS_COVARIATE;
    assignment->allowed[role] &= !is_single(role);
    assignment->settled[column] = true;
    coding[column].role = role;
    coding[column].why = "as given";
    coding[column].role_given = true;
}

static void assign_chosen(struct assignment *assignment, enum column_role role)
{
    for (size_t c = 0; c < assignment->reading->sheet->columns; c++)
        if (assignment->chosen[c])
            assign(assignment, c, role);
}

static bool assign_list(struct assignment *assignment, const char *option, const char *const *patterns,
                        enum column_role role, struct error *error)
{
    memset(assignment->chosen, 0, assignment->reading->sheet->columns);
    if (!columns_match(&assignment->names, option, patterns, assignment->chosen, error))
        return false;
    assign_chosen(assignment, role);
    return true;
}

static bool assign_single(struct assignment *assignment, const char *pattern, enum column_role role,
                          struct error *error)
{
    int column;
    if (!columns_find(&assignment->names, role_names[role], pattern, &column, error))
        return false;
    assignment->allowed[role] = !pattern;
    if (column >= 0)
        assign(assignment, column, role);
    return true;
}

static bool assign_word(struct assignment *assignment, const char *word, struct error *error)
{
    const char *name =
        columns_assign(&assignment->names, "roles", word, "female=covariate", assignment->chosen, error);
    if (!name)
        return false;
    for (enum column_role role = 0; role < COLUMN_ROLES; role++)
        if (g_ascii_strcasecmp(name, role_names[role]) == 0) {
            assign_chosen(assignment, role);
            return true;
        }
    g_autoptr(GString) all = g_string_new("");
    text_append_list(all, role_names, COLUMN_ROLES, COLUMN_ROLES);
    return fail_usage(error, "roles: there is no role \"%s\". The roles are %s.", name, all->str);
}

/* Where people have several rows, only its name can tell the id. */
static void assign_repeating_id(struct assignment *assignment)
{
    for (size_t c = 0; assignment->allowed[AS_ID] && c < assignment->reading->sheet->columns; c++)
        if (!assignment->settled[c] && name_suggests(assignment->names.name[c], AS_ID) &&
            !(assignment->reading->facets && name_suggests(assignment->names.name[c], AS_COVARIATE)))
            assign(assignment, c, AS_ID);
}

/* Raters are often numbered, and would pass for an item. */
static bool assign_facets(struct assignment *assignment, const struct recipe *recipe, struct error *error)
{
    struct reading *reading = assignment->reading;
    bool *facets = reading_flags(reading, NULL);
    if (!facets_find(reading->sheet, recipe->facets, facets, error))
        return false;
    for (size_t c = 0; c < reading->sheet->columns; c++)
        if (facets[c]) {
            reading->facets = facets;
            assign(assignment, c, AS_COVARIATE);
        }
    int rater = reading_asks(reading) ? raters_column(reading->sheet) : -1;
    if (rater >= 0 && !assignment->settled[rater] &&
        sheet_profile(&reading->sheet->column[rater]).distinct < reading->sheet->rows) {
        assign(assignment, rater, AS_COVARIATE);
        reading->coding[rater].why = "by its name";
    }
    if (reading->facets)
        assign_repeating_id(assignment);
    return true;
}

/* Known items are items, unless the user has said which are. */
static void assign_known(struct assignment *assignment, const struct recipe *recipe)
{
    const struct known_items *known = recipe->known;
    struct reading *reading = assignment->reading;
    for (size_t c = 0; known && c < reading->sheet->columns; c++) {
        struct coding *coding = &reading->coding[c];
        coding->known = known->find(known->context, coding->column->name);
        if (coding->known.name && !assignment->settled[c] && !recipe->items[0])
            assign(assignment, c, AS_ITEM);
    }
    int occasion = known_occasion(known, reading->sheet);
    if (occasion >= 0) {
        assign(assignment, occasion, AS_COVARIATE);
        assign_repeating_id(assignment);
    }
}

bool roles_assign(struct reading *reading, const struct recipe *recipe, struct error *error)
{
    size_t columns = reading->sheet->columns;
    struct assignment assignment = {reading,
                                    reading_column_names(reading),
                                    reading_flags(reading, NULL),
                                    reading_flags(reading, NULL),
                                    {0}};
    for (enum column_role role = 0; role < COLUMN_ROLES; role++)
        assignment.allowed[role] = role != AS_ITEM || !recipe->items[0];
    if (!assign_list(&assignment, "items", recipe->items, AS_ITEM, error) ||
        !assign_list(&assignment, "covariates", recipe->covariates, AS_COVARIATE, error) ||
        !assign_list(&assignment, "booklet", (const char *[]){recipe->booklet, NULL}, AS_COVARIATE, error) ||
        !assign_list(&assignment, "cluster", (const char *[]){recipe->cluster, NULL}, AS_COVARIATE, error) ||
        !assign_list(&assignment, "strata", (const char *[]){recipe->strata, NULL}, AS_COVARIATE, error) ||
        !assign_list(&assignment, "replicate_weights", recipe->replicate_weights, AS_IGNORED, error) ||
        !assign_single(&assignment, recipe->id, AS_ID, error) ||
        !assign_single(&assignment, recipe->weight, AS_WEIGHT, error) ||
        !assign_single(&assignment, recipe->count, AS_COUNT, error))
        return false;
    for (const char *const *word = recipe->roles; *word; word++)
        if (!assign_word(&assignment, *word, error))
            return false;
    assign_known(&assignment, recipe);
    if (!assign_facets(&assignment, recipe, error))
        return false;
    roles_propose(reading, assignment.settled, assignment.allowed);
    reading->item = ARENA_NEW(&reading->arena, struct coding *, columns);
    for (size_t c = 0; c < columns; c++)
        if (reading->coding[c].role == AS_ITEM)
            reading->item[reading->items++] = &reading->coding[c];
    return true;
}

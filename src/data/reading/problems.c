/* Reporting what looks wrong, and asking where there are several readings. */
#include "base/text.h"
#include "data/reading/steps.h"

#include <string.h>

static const struct remedy *remedy_at(const struct problem *problem, size_t index)
{
    const struct remedy *remedy = !index ? &problem->fix : &problem->or_else[index - 1];
    return index < MAX_ALTERNATIVES && remedy->option ? remedy : NULL;
}

void reading_report(struct reading *reading, struct problem problem, const char *format, ...)
{
    g_autofree char *message = TEXT_FORMATTED(format);
    problem.message = arena_printf(&reading->arena, "%s", message);
    if (!problem.where)
        problem.where = reading_list(reading, problem.columns);
    g_array_append_val(reading->problems, problem);
}

void reading_ask(struct reading *reading, struct problem problem, const char *format, ...)
{
    g_autofree char *question = TEXT_FORMATTED(format);
    problem.question = arena_printf(&reading->arena, "%s", question);
    problem.blocks = true;
    g_autoptr(GString) advice = g_string_new("");
    const struct remedy *remedy;
    for (size_t r = 0; (remedy = remedy_at(&problem, r)); r++) {
        g_autofree char *flag = g_strdelimit(g_strdup(remedy->option), "_", '-'),
                        *typed = text_for_shell(remedy->value);
        g_string_append_printf(advice, "%s %s, add --%s %s", r ? "; to" : "To", remedy->words, flag, typed);
    }
    reading_report(reading, problem, "%s %s.", question, advice->str);
}

struct remedy reading_role_remedy(struct reading *reading, const char *words, const struct coding *coding,
                                  enum column_role role)
{
    const char *name = coding->column->name, *word = reading_word(reading, name);
    if (role == AS_WEIGHT || role == AS_COUNT)
        return (struct remedy){words, role_names[role], name};
    if (role == AS_COVARIATE)
        return (struct remedy){words, "covariates", word};
    return (struct remedy){words, "roles", arena_printf(&reading->arena, "%s=%s", word, role_names[role])};
}

bool problem_ask(const struct problem *problem, struct error *error)
{
    fail(error, "%s", problem->question);
    const struct remedy *remedy;
    for (size_t r = 0; (remedy = remedy_at(problem, r)); r++)
        error_offer(error, remedy->option, remedy->value, "%c%s", g_ascii_toupper(*remedy->words),
                    remedy->words + 1);
    return false;
}

/* Each word is WHERE or WHERE=FLAG, and with ! before it takes the mark off again. */
static bool is_reviewed(const struct problem *problem, const char *const *words)
{
    g_autofree char *whole = g_strconcat(problem->where, "=", problem->flag, NULL);
    bool reviewed = false;
    for (; words && *words; words++) {
        const char *name = *words + (**words == '!');
        if (g_ascii_strcasecmp(name, problem->where) == 0 || g_ascii_strcasecmp(name, whole) == 0)
            reviewed = **words != '!';
    }
    return reviewed;
}

/* A mark may outlive its problem, which another option has mended, so only a bare place is checked. */
static bool check_place(const struct reading *reading, const char *word, struct error *error)
{
    bool known = strpbrk(word, "=!");
    for (size_t p = 0; p < reading->problems->len; p++)
        known |= g_ascii_strcasecmp(word, reading_problem(reading, p)->where) == 0;
    for (size_t c = 0; c < reading->sheet->columns; c++)
        known |= g_ascii_strcasecmp(word, reading->sheet->column[c].name) == 0;
    return known || fail_usage(error,
                               "reviewed names \"%s\", but no problem is there. The table problems of "
                               "describe says where each is.",
                               word);
}

bool problems_set_aside(struct reading *reading, const char *const *reviewed, struct error *error)
{
    for (const char *const *word = reviewed; word && *word; word++)
        if (!check_place(reading, *word, error))
            return false;
    for (size_t p = reading->problems->len; p-- > 0;)
        if (!reading_problem(reading, p)->blocks && is_reviewed(reading_problem(reading, p), reviewed)) {
            g_array_prepend_vals(reading->reviewed, reading_problem(reading, p), 1);
            g_array_remove_index(reading->problems, p);
        }
    return true;
}

const struct problem *reading_problem_of(const struct reading *reading, const struct coding *coding)
{
    for (size_t p = 0; p < reading->problems->len; p++) {
        const struct problem *problem = reading_problem(reading, p);
        if (problem->columns && problem->columns[coding - reading->coding])
            return problem;
    }
    return NULL;
}

static const struct problem *first_question(const struct reading *reading)
{
    for (size_t p = 0; p < reading->problems->len; p++)
        if (reading_problem(reading, p)->question)
            return reading_problem(reading, p);
    return NULL;
}

bool reading_can_be_fitted(const struct reading *reading, struct error *error)
{
    enum { ROOM_TO_COUNT = 80 };
    const struct problem *asked = first_question(reading);
    size_t taken = ROOM_TO_COUNT + (asked ? strlen(asked->message) : 0), untold = 0;
    g_autoptr(GString) causes = g_string_new("");
    for (size_t p = 0; p < reading->problems->len; p++) {
        const struct problem *problem = reading_problem(reading, p);
        if (!problem->blocks || problem == asked)
            continue;
        if ((asked || causes->len) && taken + causes->len + strlen(problem->message) > sizeof error->message)
            untold++;
        else
            g_string_append_printf(causes, "%s\n", problem->message);
    }
    if (untold)
        g_string_append_printf(causes, "The describe command lists %zu more.\n", untold);
    if (asked)
        return problem_ask(asked, error) || error_prefix(error, "%s", causes->str);
    return !causes->len || fail(error, "%s", g_strchomp(causes->str));
}

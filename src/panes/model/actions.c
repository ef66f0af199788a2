/* The keys of the Model pane. */
#include "panes/model/parts.h"

#include "panes/choices.h"
#include "panes/entries.h"

#include <string.h>

static const char SUBTESTS[] = "subtests";

static bool is_usable_data(const struct entry *entry)
{
    return entry_is_data(entry) && !entry_has_failed(entry);
}

static bool set_chosen(void *state, const char *text, struct error *error)
{
    struct setup *setup = state;
    const char *name = form_chosen(&setup->form).option->name;
    if (!form_set(&setup->form, name, text, error))
        return false;
    if (strcmp(name, SUBTESTS) == 0)
        subtests_reset(&setup->subtests, setup_dataset(setup));
    return true;
}

static void ask_for_value(struct setup *setup)
{
    const struct option *option = form_chosen(&setup->form).option;
    const struct request *request = form_request(&setup->form);
    if (option && choices_offer(setup->workbench, option, request->input.result,
                                (struct picker){.chosen = request_words(request, option->name),
                                                .answer = set_chosen,
                                                .state = setup}))
        return;
    if (option) {
        g_autoptr(GString) value = g_string_new("");
        request_append_value(value, form_request(&setup->form), option->name);
        workbench_ask(setup->workbench,
                      (struct question){option->name, value->str, set_chosen, .state = setup});
    } else if (workbench_data(setup->workbench)) {
        workbench_offer_entries(setup->workbench, "Data", is_usable_data);
    } else {
        workbench_go(setup->workbench, PANE_DATA);
    }
}

static void previous_value(void *state)
{
    if (!form_step(&((struct setup *)state)->form, -1))
        ask_for_value(state);
}

static void next_value(void *state)
{
    if (!form_step(&((struct setup *)state)->form, 1))
        ask_for_value(state);
}

static bool is_on_option(void *state)
{
    return form_chosen(&((struct setup *)state)->form).option;
}

static void edit(void *state)
{
    if (form_takes_text(&((struct setup *)state)->form))
        ask_for_value(state);
    else
        next_value(state);
}

static void use_default(void *state)
{
    set_chosen(state, "", &(struct error){0});
}

const struct action form_actions[] = {
    {"previous value", "Left h", "change", "Change the field to its previous value", .run = previous_value},
    {"next value", "Right l Space", "change", "Change the field to its next value", .run = next_value},
    {"edit", "Enter", "type", "Type or pick the field's value, or several", .run = edit},
    {"default", "d Delete", "default", "Put the field back to its default", use_default, is_on_option},
    {0},
};

static bool can_assign(void *state)
{
    const struct setup *setup = state;
    return setup->subtests.view.cursor.count > 0 &&
           operation_option(form_request(&setup->form)->operation, SUBTESTS, &(struct error){0});
}

static bool is_name(const char *name, struct error *error)
{
    return !strpbrk(name, "=,") || fail(error, "A subtest's name cannot hold = or a comma.");
}

/* Returns whether there are any. */
static bool rewrite_subtests(struct setup *setup)
{
    g_auto(GStrv) words = subtests_words(&setup->subtests);
    form_set_words(&setup->form, SUBTESTS, (const char *const *)words);
    return words[0];
}

/* Subtests mean nothing to a single trait, so assigning one asks for the usual structure that has them. */
static bool assign(struct setup *setup, const char *name, bool all_shown, struct error *error)
{
    if (!is_name(name, error))
        return false;
    subtests_assign(&setup->subtests, name, all_shown);
    if (rewrite_subtests(setup) && !request_given(form_request(&setup->form), "structure"))
        form_set(&setup->form, "structure", "higher-order", error);
    g_free(setup->last_subtest);
    setup->last_subtest = g_strdup(name);
    cursor_move(&setup->subtests.view.cursor, !all_shown);
    return true;
}

static bool assign_chosen(void *state, const char *name, struct error *error)
{
    return assign(state, name, false, error);
}

static bool assign_shown(void *state, const char *name, struct error *error)
{
    return assign(state, name, true, error);
}

static void ask_for_chosen(void *state)
{
    struct setup *setup = state;
    const char *offer = setup->last_subtest ? setup->last_subtest : subtests_chosen(&setup->subtests);
    workbench_ask(setup->workbench,
                  (struct question){"Subtest of this item", offer, assign_chosen, .state = setup});
}

static void ask_for_shown(void *state)
{
    struct setup *setup = state;
    g_autofree char *label =
        g_strdup_printf("Subtest of the items shown (%zu)", setup->subtests.view.cursor.count);
    workbench_ask(setup->workbench, (struct question){label, .answer = assign_shown, .state = setup});
}

static bool has_grid(void *state)
{
    return can_assign(state) && ((struct setup *)state)->subtests.grid;
}

static bool is_on_tick(void *state)
{
    return subtests_chosen_column(&((struct setup *)state)->subtests);
}

static bool tick_named(void *state, const char *name, struct error *error)
{
    if (!is_name(name, error))
        return false;
    if (*name) {
        subtests_tick(&((struct setup *)state)->subtests, name);
        rewrite_subtests(state);
    }
    return true;
}

static void tick(void *state)
{
    tick_named(state, subtests_chosen_column(&((struct setup *)state)->subtests), &(struct error){0});
}

static void ask_for_trait(void *state)
{
    workbench_ask(((struct setup *)state)->workbench,
                  (struct question){"New trait of this item", .answer = tick_named, .state = state});
}

const struct action subtest_actions[] = {
    {"tick loading", "Space x", "tick", "Let this item load on this trait, or stop it", tick, is_on_tick},
    {"new trait", "n", "new trait", "Add a trait, on which this item loads too", ask_for_trait, has_grid},
    {"assign item", "Enter a", "assign", "Put this item in a subtest", ask_for_chosen, can_assign},
    {"assign shown items", "A", "assign all shown", "Put all the items that the filter shows in a subtest",
     ask_for_shown, can_assign},
    {0},
};

static void run(void *state)
{
    ((struct setup *)state)->run_wanted = true;
}

const struct action setup_actions[] = {
    {"run", "R", "run", "Run the model as the form has it", .run = run},
    {0},
};

#include "base/file.h"
#include "base/text.h"
#include "ops/spell.h"
#include "panes/cat/parts.h"
#include "panes/entries.h"
#include "panes/panes.h"

#include <string.h>

static bool is_open(void *state)
{
    return ((struct classroom *)state)->sitting;
}

static bool is_stepping(void *state)
{
    return is_open(state) && ((struct classroom *)state)->view == CAT_VIEW_STEP;
}

static bool is_elsewhere(void *state)
{
    return is_open(state) && !is_stepping(state);
}

static bool is_exploring(void *state)
{
    return ((struct classroom *)state)->view == CAT_VIEW_EXPLORER;
}

static bool is_racing(void *state)
{
    return is_elsewhere(state) && !is_exploring(state);
}

static bool has_traits(void *state)
{
    return is_open(state) && classroom_bank(state)->traits > 1;
}

static bool has_lesson(void *state)
{
    return is_open(state) && ((struct classroom *)state)->lesson;
}

__attribute__((format(printf, 2, 3))) static void record(struct classroom *room, const char *format, ...)
{
    g_autofree char *line = TEXT_FORMATTED(format);
    session_record(workbench_session(room->workbench), "the CAT pane", line);
    classroom_refresh(room);
}

static char *quoted(const char *text)
{
    GString *out = g_string_new("");
    spell_lua_string(out, text, strlen(text));
    return g_string_free(out, false);
}

static bool complain(struct classroom *room, const struct error *error)
{
    workbench_say(room->workbench, ROLE_ERROR, "%s", error->message);
    return false;
}

static bool ask_named(void *state, const char *name, struct error *error)
{
    struct classroom *room = state;
    size_t item = cat_setup_find(&room->sitting->setup, name, error);
    g_autofree char *literal = quoted(name);
    if (item == NO_ITEM || !cat_sitting_ask(room->sitting, item, error))
        return false;
    record(room, "t:ask(%s)", literal);
    return true;
}

/* An answer goes to the item under the cursor, whose question is the one on show. */
static void follow_cursor(struct classroom *room)
{
    if (room->sitting->choice.count && room->cursor.at != room->sitting->choice.asked)
        ask_named(room, classroom_bank(room)->item[classroom_prospect(room)->item].name, &(struct error){0});
}

static bool answer(struct classroom *room, double score, struct error *error)
{
    follow_cursor(room);
    if (!cat_sitting_answer(room->sitting, score, error))
        return false;
    room->unsaved = true;
    record(room, "t:answer(%.0f)", score);
    return true;
}

static void call_out(struct classroom *room, int score)
{
    struct error error;
    room->simulated = room->playing = false;
    if (!answer(room, score, &error))
        complain(room, &error);
}

static void answer_right(void *state)
{
    call_out(state, classroom_prospect(state) ? classroom_prospect(state)->scores - 1 : 1);
}

static void answer_wrong(void *state)
{
    call_out(state, 0);
}

static bool answer_typed(void *state, const char *text, struct error *error)
{
    double score;
    return answer(state, text_to_number(text, &score) ? score : NAN, error);
}

static void ask_for(struct classroom *room, const char *label, const char *offer,
                    bool (*take)(void *, const char *, struct error *))
{
    room->playing = false;
    workbench_ask(room->workbench, (struct question){label, offer, take, .state = room});
}

static void answer_score(void *state)
{
    ask_for(state, "Score, from 0", "", answer_typed);
}

bool classroom_simulate(struct classroom *room)
{
    struct error error;
    follow_cursor(room);
    room->simulated |= room->sitting->test->count == 0;
    return answer(room, cat_sitting_simulate(room->sitting), &error) ? room->sitting->choice.count > 0
                                                                     : complain(room, &error);
}

static void simulate(void *state)
{
    classroom_simulate(state);
}

static void autoplay(void *state)
{
    struct classroom *room = state;
    room->playing = !room->playing && classroom_simulate(room);
}

static void go(struct classroom *room, int step, const char *name)
{
    room->playing = false;
    if (cat_sitting_go(room->sitting, room->sitting->test->count + step))
        record(room, "t:%s()", name);
    else
        workbench_say(room->workbench, ROLE_TEXT, "There is nothing to %s.", name);
}

static void undo(void *state)
{
    go(state, -1, "undo");
}

static void redo(void *state)
{
    go(state, 1, "redo");
}

static void ask_other(void *state)
{
    ask_for(state, "Ask the item named", "", ask_named);
}

/* An empty value puts the option back to its default. */
static bool set_option(struct classroom *room, const char *name, const char *value, struct error *error)
{
    struct request *request = request_copy(room->sitting->request);
    const struct option *option = operation_option(request->operation, name, error);
    if (option && !*value)
        request_unset(request, option->name);
    race_clear(room);
    bool set = option && (!*value || request_set(request, name, value, error)) &&
               cat_sitting_set(room->sitting, request, error);
    request_free(request);
    classroom_refresh(room);
    classroom_show(room, room->view);
    g_autofree char *literal = quoted(value);
    if (set && *value)
        record(room, "t:set{ %s = %s }", option->name, literal);
    return set;
}

static bool set_typed(void *state, const char *text, struct error *error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    return g_strv_length(parts) == 2 ? set_option(state, g_strstrip(parts[0]), g_strstrip(parts[1]), error)
                                     : fail(error, "Write OPTION = VALUE, as in target_se = 0.3.");
}

static void pick_option(void *state, const struct table *table, size_t row)
{
    g_autofree char *offer =
        g_strdup_printf("%s = %s", table_text(table, "option", row), table_text(table, "value", row));
    ask_for(state, "Set", offer, set_typed);
}

static void offer(struct classroom *room, struct menu menu)
{
    room->playing = false;
    menu.state = room;
    workbench_offer(room->workbench, menu);
}

static void choose_option(void *state)
{
    const struct request *request = ((struct classroom *)state)->sitting->request;
    struct table *table = table_new(0);
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++) {
        g_autoptr(GString) value = g_string_new("");
        request_append_value(value, request, option->name);
        table_add_row(table);
        table_put_text(table, "option", option->name);
        table_put_text(table, "value", value->str);
        table_put_text(table, "what it does", option->help);
    }
    offer(state, (struct menu){"Settings; the answers are kept", table, .pick = pick_option});
}

static void use_rule(void *state, const char *name)
{
    struct error error;
    if (!set_option(state, "rule", name, &error))
        complain(state, &error);
}

static void pick_rule(void *state, const struct table *table, size_t row)
{
    struct classroom *room = state;
    if (!is_racing(room)) {
        use_rule(room, table_text(table, "rule", row));
        return;
    }
    race_add(room, cat_rule_find(table_text(table, "rule", row), &(struct error){0}));
    classroom_show(room, room->view);
}

static void choose_rule(void *state)
{
    struct classroom *room = state;
    struct menu menu = {is_racing(room) ? "Add a rule to the race, or take it out"
                                        : "Rules; or type the name of a Lua file",
                        table_new(0), .pick = pick_rule, use_rule};
    for (const struct cat_rule *const *rule = cat_rules; *rule; rule++) {
        if (!cat_rule_suits(*rule, classroom_bank(room)))
            continue;
        menu.row = *rule == room->sitting->test->rule ? menu.table->rows : menu.row;
        table_add_row(menu.table);
        table_put_text(menu.table, "rule", (*rule)->name);
        table_put_text(menu.table, "what it looks for", (*rule)->help);
    }
    offer(room, menu);
}

static void new_examinee(void *state)
{
    struct classroom *room = state;
    struct request *request = request_copy(room->sitting->request);
    g_autofree char *next = g_strdup_printf("%.0f", request_number(request, "examinee") + 1);
    struct error error;
    request_set(request, "examinee", next, &error);
    request_unset(request, "theta");
    classroom_seat(room, cat_sitting_again(room->sitting, request, &error), &error);
    request_free(request);
}

static void earlier_test(void *state)
{
    struct classroom *room = state;
    classroom_seat(room,
                   room->earlier->len ? g_ptr_array_steal_index(room->earlier, room->earlier->len - 1) : NULL,
                   &(struct error){.message = "No test has been set aside."});
}

static void open_file(void *state, const char *name)
{
    classroom_open_bank(state, name, NULL);
}

static void pick_bank(void *state, const struct table *table, size_t row)
{
    struct classroom *room = state;
    struct entry *entry = session_find(workbench_session(room->workbench), table_text(table, "bank", row));
    HELD_RESULT(result) = entry_result(entry);
    classroom_open_bank(room, table_text(table, "bank", row), result);
    entry_release(entry);
}

static void add_bank(struct table *table, const char *name, const char *title)
{
    table_add_row(table);
    table_put_text(table, "bank", name);
    table_put_text(table, "what it is", title);
}

static void choose_bank(void *state)
{
    const GPtrArray *entries = workbench_entries(((struct classroom *)state)->workbench);
    struct table *table = table_new(0);
    for (size_t e = 0; e < entries->len; e++) {
        const struct entry *entry = entries->pdata[e];
        HELD_RESULT(result) = entry_result(entry);
        if (result && result_facet(result, "bank"))
            add_bank(table, entry->name, result->title);
    }
    for (const struct bundled_bank *bank = bundled_banks; bank->name; bank++)
        add_bank(table, bank->name, bank->title);
    offer(state, (struct menu){"Banks; or type the name of a file", table, .pick = pick_bank, open_file});
}

static bool save_as(void *state, const char *path, struct error *error)
{
    struct classroom *room = state;
    g_autoptr(GString) text = g_string_new("");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s exists already. Choose another name.", path);
    if (!cat_sitting_append_transcript(text, room->sitting, error) ||
        !file_write(path, text->str, text->len, error))
        return false;
    room->unsaved = room->earlier->len > 0;
    workbench_say(room->workbench, ROLE_GOOD, "Saved. Replay it with: ogive lesson %s", path);
    return true;
}

static void save(void *state)
{
    ask_for(state, "Save the transcript as", "transcript.lua", save_as);
}

static void pick_lesson(void *state, const struct table *table, size_t row)
{
    struct error error;
    struct lesson *lesson = lesson_load(table_text(table, "lesson", row), &error);
    if (lesson)
        cat_pane_teach(((struct classroom *)state)->workbench, lesson);
    else
        complain(state, &error);
}

static void choose_lesson(void *state)
{
    offer(state, (struct menu){"Lessons", lesson_list(), .pick = pick_lesson});
}

static void next_page(void *state)
{
    struct classroom *room = state;
    if (room->page + 1 < room->lesson->pages->len)
        classroom_turn_to(room, room->page + 1);
    else
        g_clear_pointer(&room->lesson, lesson_free);
}

static void previous_page(void *state)
{
    struct classroom *room = state;
    classroom_turn_to(room, room->page - (room->page > 0));
}

static void show_step(void *state)
{
    classroom_show(state, CAT_VIEW_STEP);
}

static void show_race(void *state)
{
    classroom_show(state, CAT_VIEW_RACE);
}

static void show_crowd(void *state)
{
    classroom_show(state, CAT_VIEW_CROWD);
}

static void show_explorer(void *state)
{
    classroom_show(state, CAT_VIEW_EXPLORER);
}

static void turn_down(void *state)
{
    explorer_turn(state, -1);
}

static void turn_up(void *state)
{
    explorer_turn(state, 1);
}

static void reveal(void *state)
{
    ((struct classroom *)state)->revealed ^= true;
}

static void project(void *state)
{
    ((struct classroom *)state)->projector ^= true;
}

static void next_across(void *state)
{
    struct classroom *room = state;
    size_t before = room->across;
    room->across = (room->across + 1) % classroom_bank(room)->traits;
    room->up = room->up == room->across ? before : room->up;
}

static void next_up(void *state)
{
    struct classroom *room = state;
    do
        room->up = (room->up + 1) % classroom_bank(room)->traits;
    while (room->up == room->across);
}

const struct action cat_actions[] = {
    {"next page", "]", "page", "Turn the lesson's page; after the last, close it", next_page, has_lesson},
    {"previous page", "[", NULL, "Turn the lesson's page back", previous_page, has_lesson},
    {"answer right", "r", "right", "The answer is right, or has the top score", answer_right, is_stepping},
    {"answer wrong", "w", "wrong", "The answer is wrong, or has the score 0", answer_wrong, is_stepping},
    {"answer with a score", "=", NULL, "Type the score of an item with several", answer_score, is_stepping},
    {"simulate an answer", "Space", "simulate", "Let the hidden examinee answer", simulate, is_stepping},
    {"undo answer", "u", "undo", "Take the last answer back", undo, is_stepping},
    {"redo answer", "U", NULL, "Give it again", redo, is_stepping},
    {"autoplay", "a", NULL, "Let the hidden examinee go on answering, or pause", autoplay, is_stepping},
    {"ask another item", "i", NULL, "Ask any item, by name", ask_other, is_stepping},
    {"truth", "t", NULL, "Show or hide the hidden examinee's ability", reveal, is_stepping},
    {"lower parameter", "Left h", "change", "Lower the chosen parameter", turn_down, is_exploring},
    {"raise parameter", "Right l", "change", "Raise the chosen parameter", turn_up, is_exploring},
    {"back to the test", "Esc v", "test", "Go back to the test", show_step, is_elsewhere},
    {"rule", "c", "rule", "Change the rule and keep the answers; in a race, add or drop one", choose_rule,
     is_open},
    {"race", "R", "race", "Test the hidden examinee under several rules", show_race, is_open},
    {"race 1000 times", "N", "1000 times", "Repeat the race for 1000 simulees", show_crowd, is_racing},
    {"lessons", "L", "lessons", "Start a guided lesson", .run = choose_lesson},
    {"bank", "b", "bank", "Test from another bank, or from a fit", .run = choose_bank},
    {"new examinee", "n", "new", "Set this test aside and start another", new_examinee, is_open},
    {"earlier test", "p", NULL, "Take up the test that was last set aside", earlier_test, is_open},
    {"explore item", "e", "explore", "Move an item's a, b and c", show_explorer, is_open},
    {"test settings", "o", NULL, "Change the method, stopping, content or exposure", choose_option, is_open},
    {"trait across", "x", "trait", "Show the next trait across, and in races", next_across, has_traits},
    {"trait up", "y", NULL, "Show the next trait upwards", next_up, has_traits},
    {"projector", "P", NULL, "Switch to one large, plain box and back", project, is_open},
    {"save transcript", "S", NULL, "Write the test to a file that replays it", save, is_open},
    {0},
};

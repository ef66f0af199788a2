/* A failure that carries alternatives: each is offered on a key, and runs the request again with its option.
 */
#include "panes/workbench/parts.h"

#include "base/file.h"
#include "ops/read.h"
#include "ops/spell.h"
#include "panes/entries.h"

#include <string.h>

enum { WIDTH = 96 };
/* Not digits, which someone may be pressing to change panes just as the question comes. */
static const char *const KEYS[MAX_ALTERNATIVES] = {"a", "b", "c", "d"};

static bool add_option(struct request *request, const char *name, const char *value, struct error *error)
{
    g_auto(GStrv) before = NULL;
    const struct option *option = operation_option(request->operation, name, error);
    if (option && option->kind == OPTION_LIST && request_given(request, option->name))
        before = g_strdupv((char **)request_words(request, option->name));
    if (!option || !request_set(request, name, value, error))
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (before)
        g_strv_builder_addv(builder, (const char **)before);
    g_strv_builder_addv(builder, (const char **)request_words(request, option->name));
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return !before || request_set_words(request, name, (const char *const *)all, error);
}

/* An answer about the data is made an edit of them, so that later work need not ask again. */
static bool is_about_the_data(const struct request *request, const char *option)
{
    return request->operation != &read_operation && source_reading(request->input) &&
           operation_option(&read_operation, option, &(struct error){0}) &&
           !request_first_reading_option(request);
}

static bool give_answer(struct workbench *workbench, const char *value, struct error *error)
{
    struct questions *questions = &workbench->questions;
    bool edit = is_about_the_data(questions->request, questions->option);
    struct request *request = edit ? request_new(&read_operation) : request_copy(questions->request);
    if (edit)
        request_set_input(request, questions->request->input.name, questions->request->input.result);
    if (!add_option(request, questions->option, value, error)) {
        request_free(request);
        return false;
    }
    if (questions->failed)
        session_remove(workbench->session, questions->failed);
    entry_replace(&questions->failed, NULL);
    struct entry *started = workbench_start(workbench, request);
    /* If that has failed already, its own question has taken the place of this one. */
    if (edit && !questions->failed)
        entry_replace(&questions->edit, started);
    return true;
}

static bool take_file(void *workbench, const char *text, struct error *error)
{
    g_autofree char *path = file_expand_home(text);
    return (*path || fail(error, "Type the name of a file, or press Esc.")) &&
           give_answer(workbench, path, error);
}

struct choosing {
    struct dialog dialog;
    struct workbench *workbench;
    struct error question;
};

static void draw_choice(struct dialog *dialog, struct area body, struct area line G_GNUC_UNUSED)
{
    const struct error *question = &((struct choosing *)dialog)->question;
    PROSE(asked);
    PROSE(answers);
    prose_add(&asked, ROLE_TEXT, "%.*s", question->question, question->message);
    for (int a = 0; a < question->alternatives; a++) {
        const struct alternative *alternative = &question->alternative[a];
        g_autofree char *key = g_strdup_printf("%s  ", KEYS[a]),
                        *text = g_strdup_printf("%s (%s %s)", alternative->words, alternative->option,
                                                alternative->value);
        prose_add_labelled(&answers, ROLE_KEY, key, ROLE_TEXT, text);
    }
    int width = MIN(WIDTH, body.width), text_width = MAX(width - 4, 1),
        answer_rows = prose_height(&answers, text_width);
    int height = MIN(prose_height(&asked, text_width) + 1 + answer_rows + FRAME_ROWS, body.height);
    struct area inside = dialog_frame(body, width, height);
    frame_title(inside, ROLE_WARNING, "Which is meant?");
    prose_draw(&answers, area_take_bottom(&inside, answer_rows), 0);
    prose_draw(&asked, inside, MAX(prose_height(&asked, inside.width) - inside.height, 0));
}

static bool press_in_choice(struct dialog *dialog, const struct key *key)
{
    struct choosing *choosing = (struct choosing *)dialog;
    struct workbench *workbench = choosing->workbench;
    for (int a = 0; a < choosing->question.alternatives; a++) {
        const struct alternative *alternative = &choosing->question.alternative[a];
        if (!key_is(key, KEYS[a]))
            continue;
        g_strlcpy(workbench->questions.option, alternative->option, sizeof workbench->questions.option);
        struct error error;
        if (strcmp(alternative->value, "FILE") == 0)
            workbench_ask(workbench,
                          (struct question){alternative->option, "", take_file, .state = workbench});
        else if (!give_answer(workbench, alternative->value, &error))
            workbench_say(workbench, ROLE_ERROR, "%s", error.message);
        return false;
    }
    return !key_is(key, CANCEL_KEYS);
}

void workbench_choose(struct workbench *workbench, const struct error *question, struct request *request)
{
    static const char *const hints[] = {"a b …", "choose", "Esc", "not now", NULL};
    questions_clear(workbench);
    workbench->questions.request = request;
    struct choosing *choosing = g_new(struct choosing, 1);
    *choosing = (struct choosing){{draw_choice, press_in_choice, NULL, hints}, workbench, *question};
    workbench_open_dialog(workbench, &choosing->dialog);
}

static bool has_question(const struct entry *entry)
{
    struct job_status status = job_status(entry->job);
    return status.state == JOB_FAILED && status.error.alternatives > 0;
}

static void offer(struct workbench *workbench, struct entry *entry)
{
    struct job_status status = job_status(entry->job);
    workbench_choose(workbench, &status.error, request_copy(job_request(entry->job)));
    entry_replace(&workbench->questions.failed, entry);
}

void questions_announce(struct workbench *workbench, struct entry *entry)
{
    struct job_status status = job_status(entry->job);
    /* Keys must not be taken from someone who is typing. */
    bool typing = workbench->dialog || workbench_takes_text(workbench);
    if (!has_question(entry))
        workbench_say(workbench, ROLE_ERROR, "%s", status.error.message);
    else if (typing)
        workbench_say(workbench, ROLE_ERROR, "%s has a question, which %s shows in the other panes. %.*s",
                      entry->name, workbench_key(workbench, "answer question"), status.error.question,
                      status.error.message);
    else
        offer(workbench, entry);
}

bool questions_any(void *workbench)
{
    return workbench_subject_or_latest(workbench, has_question);
}

void questions_answer(void *workbench)
{
    offer(workbench, workbench_subject_or_latest(workbench, has_question));
}

void questions_update(struct workbench *workbench)
{
    struct questions *questions = &workbench->questions;
    if (!questions->edit || entry_is_working(questions->edit))
        return;
    HELD_RESULT(data) = entry_result(questions->edit);
    struct request *request = data ? request_copy(questions->request) : NULL;
    if (request)
        request_set_input(request, questions->edit->name, data);
    entry_replace(&questions->edit, NULL);
    if (request)
        workbench_start(workbench, request);
}

void questions_clear(struct workbench *workbench)
{
    request_free(workbench->questions.request);
    entry_release(workbench->questions.failed);
    entry_release(workbench->questions.edit);
    workbench->questions = (struct questions){0};
}

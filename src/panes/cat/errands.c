/* What the CAT pane does away from the thread that answers keys: tuning exposure control, and loading a
 * lesson, which makes tests of its own. */
#include "panes/cat/parts.h"
#include "panes/panes.h"

/* It has a design of its own, and comes back after each round, so that dropping it wastes little. */
struct tuning {
    struct request *request;
    struct result *source;
    struct cat_setup setup;
    size_t rounds;
    struct error error;
};

static void tune_a_round(void *parcel)
{
    struct tuning *tuning = parcel;
    const struct request *request = tuning->request;
    if (tuning->rounds ||
        cat_setup_open(&tuning->setup, request, tuning->source, request_source(request, "rule"),
                       request_seed(request), &tuning->error))
        cat_exposure_tune(tuning->setup.design, tuning->rounds++, &tuning->error);
}

static void free_tuning(void *parcel)
{
    struct tuning *tuning = parcel;
    cat_setup_clear(&tuning->setup);
    result_release(tuning->source);
    request_free(tuning->request);
    g_free(tuning);
}

static const struct chore_kind tuning_kind = {tune_a_round, free_tuning};

void errands_drop_tuning(struct classroom *room)
{
    chore_cancel(&room->tuning);
    room->rounds_tuned = 0;
    *room->tuning_failure.message = 0;
}

static void go_on_tuning(struct classroom *room, struct tuning *tuning)
{
    room->rounds_tuned = tuning->rounds;
    room->tuning_failure = tuning->error;
    if (*tuning->error.message) {
        free_tuning(tuning);
    } else if (tuning->rounds < cat_exposure_rounds(room->sitting->setup.design)) {
        chore_send(&room->tuning, &tuning_kind, tuning);
    } else {
        cat_sitting_tune_like(room->sitting, tuning->setup.design);
        free_tuning(tuning);
        classroom_refresh(room);
        race_rerun(room);
    }
}

void errands_write_tuning(void *state, struct prose *prose)
{
    const struct classroom *room = state;
    if (*room->tuning_failure.message)
        prose_add(prose, ROLE_ERROR, "%s o changes the settings.", room->tuning_failure.message);
    else
        prose_add(prose, ROLE_TEXT, "Finding how often to rest each item, by simulation: round %zu of %zu.",
                  room->rounds_tuned + 1, cat_exposure_rounds(room->sitting->setup.design));
}

struct loading {
    char *name;
    struct lesson *lesson;
    struct error error;
};

static void load(void *parcel)
{
    struct loading *loading = parcel;
    loading->lesson = lesson_load(loading->name, &loading->error);
}

static void free_loading(void *parcel)
{
    struct loading *loading = parcel;
    lesson_free(loading->lesson);
    g_free(loading->name);
    g_free(loading);
}

void errands_load_lesson(struct classroom *room, const char *name)
{
    static const struct chore_kind kind = {load, free_loading};
    chore_send(&room->loading, &kind,
               g_memdup2(&(struct loading){.name = g_strdup(name)}, sizeof(struct loading)));
}

static void teach(struct classroom *room, struct loading *loading)
{
    if (loading->lesson)
        cat_pane_teach(room->workbench, g_steal_pointer(&loading->lesson));
    else
        classroom_complain(room, &loading->error);
    free_loading(loading);
}

void errands_update(struct classroom *room, bool showing)
{
    struct loading *loading = showing ? chore_collect(&room->loading) : NULL;
    if (loading)
        teach(room, loading);
    struct tuning *tuning = chore_collect(&room->tuning);
    const struct cat_sitting *sitting = room->sitting;
    if (!tuning && sitting && !cat_sitting_is_tuned(sitting) && !chore_is_pending(&room->tuning) &&
        !*room->tuning_failure.message) {
        tuning = g_new0(struct tuning, 1);
        tuning->request = request_copy(sitting->request);
        tuning->source = result_hold(sitting->setup.source);
    }
    if (tuning)
        go_on_tuning(room, tuning);
}

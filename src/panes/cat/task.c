/* Making a test or running a race may take longer than a key can wait, so each is a task on another
 * thread. */
#include "panes/cat/parts.h"

/* Most tasks end within this, and so never show as a wait. */
enum { WAIT_MICROSECONDS = 8000 };

static void run_task(void *parcel)
{
    struct cat_task *task = parcel;
    task->done = task->work(task);
}

static void free_task(void *parcel)
{
    struct cat_task *task = parcel;
    request_free(task->request);
    result_release(task->saved);
    cat_session_free(task->made);
    g_free(task->lua);
    table_free(task->table);
    g_free(task);
}

void task_send(struct classroom *room, struct cat_task task)
{
    static const struct background_kind kind = {run_task, .free = free_task};
    task.room = room;
    room->doing = task.doing;
    room->playing &= task.keeps_playing;
    room->called_off = false;
    background_send(&room->task, &kind, g_memdup2(&task, sizeof task));
    background_await(&room->task, WAIT_MICROSECONDS);
    task_collect(room);
}

void task_collect(struct classroom *room)
{
    struct cat_task *task = background_collect(&room->task);
    if (!task)
        return;
    room->doing = NULL;
    /* Answers that were typed ahead were meant for a test that has not come. */
    if (!task->done && *task->error.message &&
        !workbench_drop_keys(room->workbench, PANE_CAT, task->error.message))
        classroom_complain(room, &task->error);
    task->finish(task);
    free_task(task);
}

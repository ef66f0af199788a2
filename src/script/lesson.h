/* A lesson is a Lua file that returns its pages. A transcript, which returns a test, is a lesson of one. */
#pragma once

#include "cat/marking.h"
#include "ops/request.h"

/* What a page may ask of the CAT pane. The last three are the step, with that picture first. */
enum cat_view {
    CAT_VIEW_STEP,
    CAT_VIEW_RACE,
    CAT_VIEW_SAMPLE,
    CAT_VIEW_EXPLORER,
    CAT_VIEW_STUDENT,
    CAT_VIEW_DEBRIEF,
    CAT_VIEW_CLASS,
    CAT_VIEW_PROGRESS,
    CAT_VIEW_RIVALS,
    CAT_VIEW_BANK
};

/* The view of that name. Returns false if there is none. */
bool cat_view_find(const char *name, enum cat_view *view);

/* All but the text and the pane may be NULL. */
struct lesson_page {
    char *text; /* a paragraph on each line */
    char *pane, *view, *row;
    struct request *test; /* of `cat_start` */
    bool rewound;         /* that test starts with its answers undone */
    struct request *run;
    bool still;              /* a replay is not played, as for a handout */
    double pace;             /* of the run, or 0 */
    struct result *gathered; /* a class's transcripts */
    char *question, *why;
    struct answer_key key;
};

struct lesson {
    char *title;
    GArray *pages;
};

/* `name` is a listed lesson, a file, or a folder of transcripts. */
struct lesson *lesson_load(const char *name, struct error *error);
/* One page on all these transcripts or folders of them. The list ends with NULL. */
struct lesson *lesson_gather(const char *const *paths, struct error *error);
void lesson_free(struct lesson *lesson);

static inline struct lesson_page *lesson_page(const struct lesson *lesson, size_t index)
{
    return &g_array_index(lesson->pages, struct lesson_page, index);
}

/* The bundled lessons and then the user's own, with the columns lesson and title. No file is run. */
struct table *lesson_list(void);

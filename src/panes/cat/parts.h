/* What the files of the CAT pane share. */
#pragma once

#include "ops/cat/session.h"
#include "panes/inquiry.h"
#include "panes/pane.h"
#include "plot/plot.h"
#include "screen/field.h"
#include "script/lesson.h"

enum cat_box {
    CAT_CANDIDATES,
    CAT_DEBRIEF,
    CAT_BELIEF,
    CAT_PROGRESS,
    CAT_RIVALS,
    CAT_BANK,
    CAT_WHAT_IF,
    CAT_WHY,
    CAT_HISTORY,
    CAT_RACE,
    CAT_SAMPLE,
    CAT_EXPLORER,
    CAT_STUDENT,
    CAT_DEBRIEF_WHY,
    CAT_CLASS,
    CAT_CLASS_PATHS,
    CAT_CLASS_ITEMS,
    CAT_SHADOW,
    CAT_WAIT
};

enum { MAX_RACERS = 6, RIVALS = 4, BANK_POINTS = 61 };
enum { PEN_BELIEF, PEN_WRONG, PEN_TARGET, PEN_RIGHT };
enum knob { KNOB_A, KNOB_B, KNOB_C, KNOBS };

/* The items that were best placed at one step, and then any other that was chosen. */
struct rivals {
    size_t count, item[RIVALS + 1];
    size_t chosen; /* its place */
    double theta;
};

struct debrief {
    struct table_view view;
    struct rivals *rivals; /* by step */
    char **why;            /* likewise */
    bool made;
};

struct classroom {
    struct workbench *workbench;
    struct cat_session *cat_session; /* NULL until the pane is first shown */
    GPtrArray *earlier;              /* tests set aside, none of which is ever dropped */
    bool unsaved;
    enum cat_view view;
    struct cursor cursor, why_scroll;
    const char *setting; /* the option that is being asked for */
    size_t across, up;   /* the traits on show */
    bool revealed, simulated, playing;
    size_t first_picture;                  /* where there is no room for them all */
    bool cramped, has_history, has_belief; /* as last arranged */
    bool took_over;                        /* the last answer let the method take over from MAP */
    double bank_information[BANK_POINTS];
    bool knows_bank_information;
    bool tried_subject;     /* as the first bank */
    struct request *wanted; /* a bank to open, or NULL */
    struct background_task task;
    const char *doing;             /* what the task is, or NULL if there is none */
    _Atomic bool called_off;       /* the task may stop short */
    struct background_task pause;  /* between the answers of autoplay */
    struct background_task tuning; /* a round of exposure control */
    size_t rounds_tuned;
    struct error tuning_failure;

    size_t racers;
    struct cat_test *racer[MAX_RACERS];
    bool raced; /* every racer has taken its test */
    struct inquiry sample;

    double knob[KNOBS], knob_at_first[KNOBS];
    struct cursor knobs;

    struct field typed;   /* the student's answer so far */
    GHashTable *typed_by; /* item: the answers given in words */
    struct debrief debrief;
    struct result *gathered; /* a class's transcripts, or NULL */
    struct table_view students, class_items;

    /* What a lesson's page has asked for, until it is set up. */
    struct {
        bool turned, rewound;
        struct request *test;
        enum cat_view view;
    } page;
};

/* While one is out it has the use of the tests and the racers, and the pane leaves them alone. */
struct cat_task {
    const char *doing;
    bool (*work)(struct cat_task *task);   /* on another thread */
    void (*finish)(struct cat_task *task); /* whether or not that was done */
    struct classroom *room;
    /* The task owns these, and each may be NULL. */
    struct request *request;
    struct result *saved;
    struct cat_session *made;
    char *lua;
    struct table *table;

    bool keeps_playing;

    bool done;
    struct error error;
};

/* Only while none is out. A quick one is finished before this returns. */
void task_send(struct classroom *room, struct cat_task task);
void task_collect(struct classroom *room);

extern const struct action cat_actions[];
bool cat_action_may_ask(const struct action *action);

static inline const struct bank *classroom_bank(const struct classroom *room)
{
    return room->cat_session->setup.design->bank;
}

/* To go before a footer, wherever the bank's numbers are in use. */
static inline const char *classroom_caution(const struct classroom *room)
{
    return room->cat_session->setup.source->caution ? "! not converged: " : "";
}

void classroom_show(struct classroom *room, enum cat_view view);
/* After any change to the test. */
void classroom_refresh(struct classroom *room);
/* These two act on the item under the cursor, or make another the one to ask. */
bool classroom_answer(struct classroom *room, double score, struct error *error);
bool classroom_ask_item(void *state, const char *name, struct error *error);
/* The simulated examinee answers. Returns false once the test is over. */
bool classroom_simulate(struct classroom *room);

/* The item under the cursor, and what its answers would do; NULL once the test is over. */
const struct cat_prospect *classroom_prospect(const struct classroom *room);
/* Whether the simulated examinee's true ability may be shown. */
bool classroom_shows_truth(const struct classroom *room);

/* Hands the session the tests that have answers, so that they are saved with it. */
void classroom_share(struct classroom *room);
/* Takes up the next test of a workspace that has been opened, if there is one. */
void classroom_take_opened(struct classroom *room);

bool classroom_is_racing(void *state);
/* Writes a change to the test in the journal, as Lua. */
__attribute__((format(printf, 2, 3))) void classroom_record(struct classroom *room, const char *format, ...);
/* Shows the error and returns false. */
bool classroom_complain(struct classroom *room, const struct error *error);
void classroom_ask(struct classroom *room, const char *label, const char *offer,
                   bool (*take)(void *, const char *, struct error *));

void cat_menu_settings(void *state);
void cat_menu_rules(void *state);
void cat_menu_banks(void *state);
void cat_menu_items(void *state);
void cat_menu_gather(void *state);
void cat_menu_save(void *state);

/* What the plots of a trait span. */
struct range belief_range(const struct classroom *room, size_t trait);
void belief_draw(void *state, struct area inside);
void belief_draw_picture(const struct classroom *room, struct area area);
void belief_draw_density(const struct classroom *room, struct answer further, struct area area);
void belief_title(const struct classroom *room, struct area inside);
/* An estimate with one standard error on either side, and the truth unless that is NAN. */
void belief_draw_bar(struct area line, struct range range, double theta, double se, double truth);

void pictures_draw_progress(void *state, struct area inside);
void pictures_draw_rivals(void *state, struct area inside);
void pictures_draw_bank(void *state, struct area inside);
struct rivals rivals_of(const struct cat_test *test, const struct cat_choice *choice, size_t chosen);

void cat_arrange(void *state, struct area area, struct area *places);

/* Cuts a column off a line and prints in it. */
__attribute__((format(printf, 4, 5))) void line_add_cell(struct area *line, int width, enum role role,
                                                         const char *format, ...);
/* "right", "wrong" or "score 2". The caller frees it. */
char *step_score_name(const struct bank_item *item, int score);
/* Why the candidate at that place won or lost. The caller frees it. */
char *step_reason(const struct cat_test *test, const struct cat_choice *choice, size_t place);
/* If `plain`, with only the value and the reason. */
void candidates_draw(struct classroom *room, struct area inside, bool plain);
void step_draw_candidates(void *state, struct area inside);
void step_draw_what_if(void *state, struct area inside);
void step_draw_history(void *state, struct area inside);
void step_draw_why(void *state, struct area inside);
struct cursor *step_why_cursor(void *state);
void step_write_why(void *state, struct prose *prose);

/* Seats the test that the task has made, if it has. */
void seating_finish(struct cat_task *task);
/* Takes over a request of `cat_start`. */
void seating_open(struct classroom *room, struct request *request, void (*finish)(struct cat_task *task));
/* `result` is NULL for a file or a bundled bank. */
void seating_want_bank(struct classroom *room, const char *name, struct result *result);
/* The bank or fit that was being looked at, or failing that the teaching bank. */
void seating_want_first_bank(struct classroom *room);
/* An empty value puts the option back to its default. A fault that only the bank reveals is shown later. */
bool seating_set(struct classroom *room, const char *name, const char *value, struct error *error);
void seating_new_examinee(void *state);
void seating_earlier_test(void *state);

/* Tuning starts by itself, and must be dropped when the test changes. */
void tuning_update(struct classroom *room);
void tuning_drop(struct classroom *room);
void tuning_write(const struct classroom *room, struct prose *prose);

/* Whether a task has yet to assemble the shadow test, or those that the answers would lead to. */
bool shadow_is_behind(const struct classroom *room);
void shadow_catch_up(struct classroom *room);
void shadow_write(void *state, struct prose *prose);

bool page_open(void *state, const struct lesson_page *page);
void page_set_up(struct classroom *room);
/* Takes over a request of `cat_start`, to be opened in that view. */
void page_want_test(struct classroom *room, struct request *test, enum cat_view view);

/* The question on show, with its options and, once that is revealed, its answer. */
void student_write_question(const struct classroom *room, bool spread, struct prose *prose);
/* Marks an answer to the question on show, and gives it to the test. */
bool student_answer(void *state, const char *typed, struct error *error);
/* Whether every item can be marked. If not, it says why. */
bool student_may_start(struct classroom *room);
bool student_type(void *state, const struct key *key);
void student_draw(void *state, struct area inside);

void debrief_make(struct classroom *room);
void debrief_clear(struct debrief *debrief);
void debrief_draw(void *state, struct area inside);
void debrief_write_why(void *state, struct prose *prose);

void class_show(struct classroom *room, struct result *gathered);
void class_open_student(void *state);
void class_draw_students(void *state, struct area inside);
void class_draw_paths(void *state, struct area inside);
void class_draw_items(void *state, struct area inside);

void race_start(struct classroom *room);
void race_add(struct classroom *room, const struct cat_rule *rule);
void race_run(struct classroom *room);
void race_clear(struct classroom *room);
void race_draw(void *state, struct area inside);
void race_start_sample(struct classroom *room);
void race_draw_sample(void *state, struct area inside);

void knobs_start(struct classroom *room);
void knobs_turn(struct classroom *room, int clicks);
void knobs_draw(void *state, struct area inside);

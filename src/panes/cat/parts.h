/* What the files of the CAT pane share. */
#pragma once

#include "ops/cat/sitting.h"
#include "panes/inquiry.h"
#include "panes/pane.h"
#include "plot/plot.h"
#include "script/lesson.h"

enum cat_box {
    CAT_CANDIDATES,
    CAT_BELIEF,
    CAT_WHAT_IF,
    CAT_WHY,
    CAT_HISTORY,
    CAT_RACE,
    CAT_CROWD,
    CAT_EXPLORER,
    CAT_LESSON,
    CAT_TUNING
};

enum { MOST_RACERS = 6 };
enum knob { KNOB_A, KNOB_B, KNOB_C, KNOBS };

struct classroom {
    struct workbench *workbench;
    struct cat_sitting *sitting; /* NULL until the pane is first shown */
    GPtrArray *earlier;          /* tests set aside, none of which is ever dropped */
    bool unsaved;
    enum cat_view view;
    struct cursor cursor;
    const char *setting; /* the option that is being asked for */
    size_t across, up;   /* the traits on show */
    bool revealed, simulated, projector, playing;
    struct chore pause;           /* between the answers of autoplay */
    struct chore tuning, loading; /* a round of exposure control; a lesson */
    size_t rounds_tuned;
    struct error tuning_failure;

    size_t racers;
    struct cat_test *racer[MOST_RACERS];
    struct inquiry crowd;

    double knob[KNOBS], knob_at_first[KNOBS];
    struct cursor knobs;

    struct lesson *lesson;
    size_t page;
    bool unread; /* the page has just been turned */
};

extern const struct action cat_actions[];

static inline const struct bank *classroom_bank(const struct classroom *room)
{
    return room->sitting->setup.design->bank;
}

static inline bool classroom_is_projected(const struct classroom *room)
{
    return room->projector || workbench_is_small(room->workbench);
}

/* Makes it the test on show, and sets the last one aside. With NULL it shows the error instead. */
bool classroom_seat(struct classroom *room, struct cat_sitting *sitting, const struct error *error);
void classroom_open_bank(struct classroom *room, const char *name, struct result *result);
void classroom_show(struct classroom *room, enum cat_view view);
void classroom_turn_to(struct classroom *room, size_t page);
/* After any change to the test. */
void classroom_refresh(struct classroom *room);
/* The simulated examinee answers. Returns false once the test is over. */
bool classroom_simulate(struct classroom *room);

/* The item under the cursor, and what its answers would do; NULL once the test is over. */
const struct cat_prospect *classroom_prospect(const struct classroom *room);
/* Whether the simulated examinee's true ability may be shown. */
bool classroom_shows_truth(const struct classroom *room);

/* Hands the session the tests that have answers, so that they are saved with it. */
void classroom_share(struct classroom *room);
/* Takes up the tests of a workspace that has been opened. */
void classroom_take_opened(struct classroom *room);

bool classroom_is_racing(void *state);
/* Writes a change to the test in the journal, as Lua. */
__attribute__((format(printf, 2, 3))) void classroom_record(struct classroom *room, const char *format, ...);
/* A Lua string literal, which the caller frees. */
char *classroom_quote(const char *text);
/* Shows the error and returns false. */
bool classroom_complain(struct classroom *room, const struct error *error);
void classroom_ask(struct classroom *room, const char *label, const char *offer,
                   bool (*take)(void *, const char *, struct error *));

void cat_menu_settings(void *state);
void cat_menu_rules(void *state);
void cat_menu_banks(void *state);
void cat_menu_lessons(void *state);
void cat_menu_save(void *state);

/* What the plots of a trait span. */
struct range classroom_range(const struct classroom *room, size_t trait);
void belief_draw(void *state, struct area inside);
void belief_draw_picture(const struct classroom *room, struct area area);
void belief_draw_density(const struct classroom *room, struct answer further, struct area area);
void belief_title(const struct classroom *room, struct area inside);
/* An estimate with one standard error on either side, and the truth unless that is NAN. */
void belief_draw_bar(struct area line, struct range range, double theta, double se, double truth);

void step_draw_candidates(void *state, struct area inside);
void step_draw_what_if(void *state, struct area inside);
void step_draw_history(void *state, struct area inside);
void step_write_why(void *state, struct prose *prose);

/* Work that would keep a key waiting. Tuning starts by itself, and must be dropped when the test changes. */
void errands_update(struct classroom *room, bool showing);
void errands_drop_tuning(struct classroom *room);
void errands_write_tuning(void *state, struct prose *prose);
void errands_load_lesson(struct classroom *room, const char *name);

void race_start(struct classroom *room);
void race_add(struct classroom *room, const struct cat_rule *rule);
void race_rerun(struct classroom *room);
void race_clear(struct classroom *room);
void race_draw(void *state, struct area inside);
void race_start_crowd(struct classroom *room);
void race_draw_crowd(void *state, struct area inside);

void explorer_start(struct classroom *room);
void explorer_turn(struct classroom *room, int clicks);
void explorer_draw(void *state, struct area inside);

/* What the files of this folder share. Panes see none of it. */
#pragma once

#include "panes/pane.h"
#include "panes/workbench.h"
#include "screen/background.h"
#include "screen/field.h"
#include "script/console.h"

struct open_pane {
    const struct pane *pane;
    void *state;
    struct workbench *workbench;
    size_t focus, wanted; /* they differ while the box that is wanted is absent */
    bool zoomed;
    bool present[MAX_BOXES];
    struct area places[MAX_BOXES];   /* as last drawn */
    struct cursor scroll[MAX_BOXES]; /* for the boxes that write */
    char keys[16];
    struct action visit[2];
    GQueue waiting; /* the keys typed while it was busy */
};

#define CANCEL_KEYS "Esc ^C ^G"

/* Each kind of dialog has this as its first member. */
struct dialog {
    /* Over the pane's `body`, or in the `line` under it. */
    void (*draw)(struct dialog *dialog, struct area body, struct area line);
    /* Returns whether the dialog stays open. */
    bool (*press)(struct dialog *dialog, const struct key *key);
    void (*clear)(struct dialog *dialog); /* optional */
    const char *const *hints;             /* for the bottom line: a key, what it does, and so on until NULL */
};

struct saving {
    struct background_task saving, opening;
    char *path;                /* as last typed */
    struct autosave *autosave; /* or NULL */
    char *offered;             /* the file whose recovery was offered at the start */
    size_t revision;           /* this and the next as autosave last heard of them */
    bool saved;
    bool discard; /* the user has chosen to quit */
};

/* The question that was last put to the user. */
struct questions {
    struct request *request; /* to be run with the answer */
    struct entry *failed;    /* which that replaces, or NULL */
    struct entry *edit;      /* of the data, for which the request waits; or NULL */
    char option[sizeof((struct alternative){0}.option)];
};

struct teaching {
    struct lesson *lesson; /* or NULL */
    size_t page;
    struct entry **runs; /* by page: what it started, or NULL */
    struct background_task loading;
    enum { PAGE_SET, PAGE_LACKS_ROW, PAGE_LACKS_VIEW } setting;
    enum { QUESTION_OPEN, QUESTION_MISSED, QUESTION_SOLVED, QUESTION_SHOWN } question;
    int skipped, shown,
        lines; /* of the page's text: those above the box, and as last drawn those in it and all */
};

struct workbench {
    struct session *session;
    struct console *console;
    struct display display;
    struct grid grid;

    struct open_pane *open, *showing;
    size_t open_count;
    struct dialog *dialog;
    struct saving saving;
    struct questions questions;
    struct teaching teaching;
    const char *theme; /* interned: the one to go back to after the projector */

    GPtrArray *forms, *commands; /* each begins with its action, and is that action's state */
    GHashTable *chosen_keys;     /* by "name" or "group: name" */
    enum { AWAITING_NOTHING, AWAITING_CONFIGURATION, AWAITING_COMMAND } awaiting;

    GPtrArray *entries, *working;
    size_t entries_seen, journal_seen;
    struct entry *data, *subject;

    struct export_request *export; /* for a file, while the user is asked where it goes */
    struct background_task writing;

    char *message, *lua;
    enum role message_role;
    int width, height;
};

/* workbench.c */
void workbench_update(struct workbench *workbench);
void workbench_open_dialog(struct workbench *workbench, struct dialog *dialog);
struct open_pane *workbench_find_pane(const struct workbench *workbench, enum pane_number number);
/* Of the box with the focus: whether it is typed into, and its table or NULL. */
bool workbench_takes_text(const struct workbench *workbench);
struct table_view *workbench_focused_table(const struct workbench *workbench);
/* Acts on it now, whether or not the pane is busy. */
void workbench_take_key(struct workbench *workbench, const struct key *key);

/* type_ahead.c. The first returns whether the key has to wait. */
bool type_ahead_hold(struct workbench *workbench, const struct key *key);
void type_ahead_play(struct workbench *workbench);
void type_ahead_clear(struct open_pane *open);

/* following.c: follows new entries, and announces those that end. */
void workbench_follow_entries(struct workbench *workbench);

/* layout.c: finds which boxes the showing pane has, and keeps the focus on one of them. */
void layout_find_boxes(struct workbench *workbench);

/* status.c: the job and the data, at the right of the top line. */
void status_draw(struct workbench *workbench, struct area line);

/* bindings.c */
struct binding {
    const struct action *action;
    void *state;
    const char *group;
    const char *keys;       /* the action's own, or as the user has changed them */
    bool chosen;            /* by the user */
    struct open_pane *pane; /* where it belongs, or NULL for anywhere */
    size_t box;             /* MAX_BOXES for any */
};

enum reach {
    REACH_HERE,       /* the actions that apply now, nearest to the focus first */
    REACH_EVERYWHERE, /* then those of other boxes and panes */
    REACH_EVER,       /* whether or not they apply now */
};

GArray *bindings_collect(struct workbench *workbench, enum reach reach);
/* What the key would run. It has no action if there is nothing. */
struct binding bindings_find(struct workbench *workbench, const struct key *key, enum reach reach);
/* Gives `keys` to the commands of that name, which may be "group: name". */
bool bindings_choose(struct workbench *workbench, const char *name, const char *keys, struct error *error);
/* The first of a binding's keys or all of them, as people read them. */
void bindings_append_keys(GString *out, const struct binding *binding, bool all);
void bindings_draw_hints(struct workbench *workbench, struct area line);

/* actions.c, movement.c and help.c: their state is the workbench. */
extern const struct action general_actions[], cursor_actions[], table_actions[];
/* Moves a dialog's cursor for the keys that type nothing. Returns false for any other. */
bool movement_press(struct cursor *cursor, const struct key *key);
/* Returns false if nothing at the mouse has asked for clicks. */
bool mouse_click_target(struct workbench *workbench, const struct key *key);
void mouse_click(struct workbench *workbench, const struct key *key);
/* Gives the focus to a box under the mouse that can move. */
void mouse_turn_wheel(struct workbench *workbench, const struct key *key);
void help_show(void *state);
void help_find_command(void *state);

/* settings.c: does what Lua has asked for through ogive.ui, and reports how a command of the user's ended. */
void settings_update(struct workbench *workbench);
/* Shows the Lua that makes a setting. */
void settings_show(struct workbench *workbench, const char *name, const char *value);
void settings_read_file(void *state);
/* Switches projector mode, and remembers it for the next start. */
void settings_switch_projector(void *state);

/* writing.c: three actions, and the upkeep of the file that is being written. */
void writing_figure(void *state);
void writing_report(void *state);
void writing_full_report(void *state);
/* Takes over the request. */
void writing_ask_for_report(struct workbench *workbench, struct request *request);
void writing_update(struct workbench *workbench);
/* Waits for that file. */
void writing_clear(struct workbench *workbench);

/* saving.c */
extern const struct action saving_actions[];
void saving_open(struct workbench *workbench, const char *path);
void saving_update(struct workbench *workbench);
void saving_clear(struct workbench *workbench);

/* questions.c: tells of a job that has failed, and offers its alternatives. Then an action, and upkeep. */
void questions_announce(struct workbench *workbench, struct entry *entry);
bool questions_any(void *workbench);
void questions_answer(void *workbench);
void questions_update(struct workbench *workbench);
void questions_clear(struct workbench *workbench);

/* lessons.c */
extern const struct action lesson_actions[];
void lessons_update(struct workbench *workbench);
void lessons_turn_to(struct workbench *workbench, size_t number);
/* Cuts the lesson's box off the top of the body. It is empty if no lesson is open. */
struct area lessons_take_place(struct workbench *workbench, struct area *body);
void lessons_draw(struct workbench *workbench, struct area place);
void lessons_clear(struct workbench *workbench);

/* forms.c: one for each operation. */
GPtrArray *forms_new(struct workbench *workbench);

/* dialogs.c: a menu, whose parts pickers share. */
struct offering {
    struct dialog dialog;
    struct menu menu;
    char *title;
    struct table_view view;
    struct field field;
    bool has_ticks; /* in its last column */
};

extern const char *const menu_hints[];
void menu_draw(struct dialog *dialog, struct area body, struct area line);
void menu_filter(struct offering *offering);
bool menu_is_clicked_again(struct offering *offering, const struct key *key);
void menu_clear(struct dialog *dialog);

/* A frame in the middle of `body`. Returns its inside. */
struct area dialog_frame(struct area body, int width, int height);

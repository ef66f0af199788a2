/* Readline without a terminal: keys are fed to it, and the pane draws its line. */
#include "panes/lua/editor.h"

#include "term/lua_line.h"

#include <readline/history.h>
#include <readline/readline.h>
#include <stdlib.h>

static const char PROMPT[] = "> ", VI_COMMAND_PROMPT[] = ": ", ABORT[] = "\a";

static const char *unread = "";
static char *entered;
static FILE *nowhere;

/* Readline should ask only for what is there; if it wants more, what it is doing is called off. */
static int next_byte(G_GNUC_UNUSED FILE *stream)
{
    return *unread ? (unsigned char)*unread++ : *ABORT;
}

static int has_bytes(void)
{
    return *unread != 0;
}

static void draw_nothing(void)
{
}

static void list_nothing(G_GNUC_UNUSED char **matches, G_GNUC_UNUSED int count, G_GNUC_UNUSED int longest)
{
}

static void take_line(char *line)
{
    if (line && *line) {
        lua_line_remember(line);
        g_free(entered);
        entered = g_strdup(line);
    }
    free(line);
}

void editor_open(struct script *script)
{
    rl_instream = rl_outstream = nowhere = fopen("/dev/null", "r+e");
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_prep_term_function = NULL;
    rl_deprep_term_function = NULL;
    rl_getc_function = next_byte;
    rl_input_available_hook = has_bytes;
    rl_redisplay_function = draw_nothing;
    rl_completion_display_matches_hook = list_nothing;
    lua_line_open(script, false);
    rl_callback_handler_install(PROMPT, take_line);
    rl_variable_bind("bell-style", "none");
    rl_variable_bind("convert-meta", "off");
    rl_variable_bind("blink-matching-paren", "off");
    Keymap maps[] = {emacs_standard_keymap, vi_insertion_keymap};
    for (size_t m = 0; m < G_N_ELEMENTS(maps); m++) {
        rl_bind_keyseq_in_map(key_named("Delete").text, rl_delete, maps[m]);
        rl_bind_keyseq_in_map(key_named("Ctrl+Left").text, rl_backward_word, maps[m]);
        rl_bind_keyseq_in_map(key_named("Ctrl+Right").text, rl_forward_word, maps[m]);
    }
}

void editor_close(void)
{
    editor_clear();
    rl_callback_handler_remove();
    rl_clear_history();
    rl_instream = rl_outstream = NULL;
    if (nowhere)
        fclose(nowhere);
}

static void feed(const char *bytes)
{
    for (unread = bytes; *unread;)
        rl_callback_read_char();
    unread = "";
}

static bool is_searching(void)
{
    return RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH);
}

static int line_start(int at)
{
    while (at > 0 && rl_line_buffer[at - 1] != '\n')
        at--;
    return at;
}

/* Up and Down move between the lines of a statement before they move through the history,
 * and Home and End keep to one line. */
static bool move_by_line(const struct key *key)
{
    int start = line_start(rl_point), column = rl_point - start;
    const char *next = strchr(rl_line_buffer + rl_point, '\n');
    if (key_is(key, "Up") && start > 0)
        start = line_start(start - 1);
    else if (key_is(key, "Down") && next)
        start = (int)(next + 1 - rl_line_buffer);
    else if (key_is(key, "Home End"))
        column = key_is(key, "End") ? rl_end : 0;
    else
        return false;
    rl_point = start + MIN(column, (int)strcspn(rl_line_buffer + start, "\n"));
    while (rl_point > start && (rl_line_buffer[rl_point] & 0xC0) == 0x80)
        rl_point--;
    return true;
}

char *editor_press(const struct key *key)
{
    if (key_is(key, "Paste")) {
        /* Pasted text is only inserted: its tabs complete nothing and its line ends run nothing. */
        feed(is_searching() ? "\033" : "");
        rl_insert_text(key->text);
    } else if (is_searching() || !move_by_line(key)) {
        feed(key->text);
    }
    return g_steal_pointer(&entered);
}

void editor_clear(void)
{
    feed(is_searching() ? ABORT : "");
    rl_end_of_history(1, 0);
    rl_replace_line("", true);
}

struct editor_view editor_view(void)
{
    bool inserting = rl_get_keymap() == vi_insertion_keymap;
    const char *prompt = rl_get_keymap() == vi_movement_keymap ? VI_COMMAND_PROMPT : PROMPT;
    return (struct editor_view){is_searching() ? rl_display_prompt : prompt, rl_line_buffer,
                                (size_t)CLAMP(rl_point, 0, rl_end), is_searching(), inserting};
}

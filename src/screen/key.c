#include "screen/key.h"

#include <glib.h>
#include <string.h>

/* Where two rows share a name or a text, the first is the usual one. */
static const struct {
    const char *name, *text;
} spellings[] = {
    {"Space", " "},
    {"Enter", "\r"},
    {"Enter", "\n"},
    {"Tab", "\t"},
    {"Esc", "\033"},
    {"Backspace", "\177"},
    {"Backspace", "\b"},
    {"Shift+Tab", "\033[Z"},
    {"Up", "\033[A"},
    {"Down", "\033[B"},
    {"Right", "\033[C"},
    {"Left", "\033[D"},
    {"Home", "\033[H"},
    {"End", "\033[F"},
    {"Delete", "\033[3~"},
    {"PgUp", "\033[5~"},
    {"PgDn", "\033[6~"},
    {"F1", "\033OP"},
    {"F2", "\033OQ"},
    {"F3", "\033OR"},
    {"F4", "\033OS"},
    {"F5", "\033[15~"},
    {"F6", "\033[17~"},
    {"F7", "\033[18~"},
    {"F8", "\033[19~"},
    {"F9", "\033[20~"},
    {"F10", "\033[21~"},
    {"F11", "\033[23~"},
    {"F12", "\033[24~"},
    {"Ctrl+Left", "\033[1;5D"},
    {"Ctrl+Right", "\033[1;5C"},
};

enum { CONTROL = 0x40 }; /* the bit that Ctrl clears */

static const char ALT[] = "Alt+";

struct key key_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (strcmp(spellings[i].name, name) == 0)
            return (struct key){name, .text = spellings[i].text};
    if (g_str_has_prefix(name, ALT)) {
        g_autofree char *text = g_strconcat("\033", key_named(name + strlen(ALT)).text, NULL);
        return (struct key){name, .text = g_intern_string(text)};
    }
    if (name[0] == '^' && name[1])
        return (struct key){name, .text = g_intern_string((char[]){name[1] ^ CONTROL, 0})};
    return (struct key){name, .text = g_utf8_strlen(name, -1) == 1 ? name : ""};
}

struct key key_typed(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (strcmp(spellings[i].text, text) == 0)
            return (struct key){spellings[i].name, .text = text};
    if ((unsigned char)text[0] < ' ')
        return (struct key){g_intern_string((char[]){'^', text[0] ^ CONTROL, 0}), .text = text};
    return (struct key){text, .text = text};
}

bool key_is(const struct key *key, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (strlen(key->name) == length && strncmp(key->name, names, length) == 0)
            return true;
    }
    return false;
}

bool key_exists(const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return false;
    if (g_str_has_prefix(name, ALT))
        return g_utf8_strlen(name + strlen(ALT), -1) == 1 && key_exists(name + strlen(ALT));
    const char *text = key_named(name).text;
    return *text && strcmp(key_typed(text).name, name) == 0;
}

bool key_is_function(const char *name)
{
    return name[0] == 'F' && g_ascii_isdigit(name[1]);
}

const char *key_without_alt(const struct key *key)
{
    return g_str_has_prefix(key->name, ALT) ? key->name + strlen(ALT) : NULL;
}

bool key_is_text(const struct key *key)
{
    return key_is(key, "Space Paste") || strcmp(key->name, key->text) == 0;
}

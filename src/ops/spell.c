#include "ops/spell.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

void spell_lua_string(GString *out, const char *text, size_t size)
{
    g_string_append_c(out, '"');
    for (const char *end = text + size; text < end;) {
        gunichar c = g_utf8_get_char_validated(text, end - text);
        if (c < (gunichar)-2 && g_unichar_isprint(c) && (c < 0x2028 || c > 0x2029)) {
            if (c == '"' || c == '\\')
                g_string_append_c(out, '\\');
            g_string_append_unichar(out, c);
            text = g_utf8_next_char(text);
        } else {
            unsigned char byte = *text++;
            g_string_append_printf(out, byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\%03d", byte);
        }
    }
    g_string_append_c(out, '"');
}

bool spell_is_lua_name(const char *text)
{
    return g_regex_match_simple("^(?!(and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|"
                                "not|or|repeat|return|then|true|until|while)$)[A-Za-z_][A-Za-z0-9_]*$",
                                text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

const struct request *source_reading(struct source source)
{
    bool data = source.result && strcmp(source.result->kind, "data") == 0;
    return data ? result_component(source.result, "request") : NULL;
}

static void lua_text(GString *out, const char *text)
{
    spell_lua_string(out, text, strlen(text));
}

char *spell_lua_quoted(const char *text)
{
    GString *out = g_string_new("");
    lua_text(out, text);
    return g_string_free(out, false);
}

static void lua_source(GString *out, struct source source)
{
    if (source.name && !source.result)
        lua_text(out, source.name);
    else if (!source.name && source_reading(source))
        spell_lua(out, source_reading(source), NULL);
    else
        g_string_append(out, source.name ? source.name : "nil");
}

static void lua_list(GString *out, const char *const *words)
{
    /* A string is split like a list in the shell, so only a word that survives this may stand alone. */
    if (words[0] && !words[1] && *words[0] && !strpbrk(words[0], ",\\ \t\r\n")) {
        lua_text(out, words[0]);
        return;
    }
    g_string_append_c(out, '{');
    for (const char *const *word = words; *word; word++) {
        g_string_append(out, word == words ? " " : ", ");
        if (g_regex_match_simple("^(0|-?[1-9][0-9]{0,14})$", *word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
            g_string_append(out, *word);
        else
            lua_text(out, *word);
    }
    g_string_append(out, words[0] ? " }" : "}");
}

static void lua_value(GString *out, const struct request *request, const struct option *option)
{
    const char *text = request_text(request, option->name);
    switch (option->several && request_words(request, option->name)[1] ? OPTION_LIST : option->kind) {
    case OPTION_LIST: lua_list(out, request_words(request, option->name)); break;
    case OPTION_SOURCE: lua_source(out, request_source(request, option->name)); break;
    case OPTION_CHOICE:
    case OPTION_TEXT: lua_text(out, text); break;
    case OPTION_FLAG:
    case OPTION_INTEGER:
    case OPTION_NUMBER: g_string_append(out, text + strspn(text, "+ \t\r\n")); break;
    }
}

void spell_lua(GString *out, const struct request *request, const char *name)
{
    if (name)
        g_string_append_printf(out, "%s = ", name);
    g_string_append_printf(out, "ogive.%s(", request->operation->name);
    lua_source(out, request->input);
    for (size_t i = 1; i < request_input_count(request); i++)
        lua_source(g_string_append(out, ", "), request_input_at(request, i));
    size_t given = 0;
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++) {
        if (!request_given(request, option->name))
            continue;
        g_string_append(out, given++ ? ", " : ", { ");
        g_string_append_printf(out, spell_is_lua_name(option->name) ? "%s = " : "[\"%s\"] = ", option->name);
        lua_value(out, request, option);
    }
    g_string_append(out, given ? " })" : ")");
}

static void lua_cell(GString *out, const struct column *column, size_t row)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double number = column->numbers ? column->numbers[row] : NAN;
    if (column->texts && column->texts[row])
        lua_text(out, column->texts[row]);
    else if (!isfinite(number))
        g_string_append(out, isnan(number) ? "nil" : number > 0 ? "math.huge" : "-math.huge");
    else
        g_string_append(out, g_ascii_dtostr(digits, sizeof digits, number));
    g_string_append_c(out, ',');
}

/* Named columns come back in the order of their names, so any other order needs a first row of names. */
static void lua_table(GString *out, const struct table *table)
{
    bool sorted = true;
    for (size_t c = 1; c < table->columns; c++)
        sorted &= text_natural_order(table->column[c - 1]->name, table->column[c]->name) < 0;
    g_string_append(out, sorted ? "{" : "{\n  {");
    for (size_t c = 0; c < table->columns; c++) {
        lua_text(g_string_append(out, sorted ? "\n  [" : ""), table->column[c]->name);
        g_string_append(out, sorted ? "] = {" : ",");
        for (size_t row = 0; sorted && row < table->rows; row++)
            lua_cell(out, table->column[c], row);
        g_string_append(out, sorted ? "}," : "");
    }
    for (size_t row = 0; !sorted && row < table->rows; row++) {
        g_string_append(out, "},\n  {");
        for (size_t c = 0; c < table->columns; c++)
            lua_cell(out, table->column[c], row);
    }
    g_string_append(out, sorted ? "\n}" : "},\n}");
}

static char *write_out(struct source source, void *whole)
{
    GString *lua = g_string_new(source.name);
    if (!source.name && strcmp(source.result->kind, "table") == 0)
        lua_table(lua, result_component(source.result, "table"));
    else if (!source.name)
        *(bool *)whole &= source_reading(source) && spell_lua_whole(lua, source_reading(source), NULL);
    return g_string_free(lua, lua->len == 0);
}

bool spell_lua_whole(GString *out, const struct request *request, const char *name)
{
    bool whole = true;
    struct request *written = request_copy(request);
    request_name_results(written, write_out, &whole);
    spell_lua(out, written, name);
    request_free(written);
    return whole;
}

void spell_flag(GString *out, const struct option *option)
{
    g_autofree char *name = g_strdelimit(g_strdup(option->name), "_", '-');
    g_string_append_printf(out, "--%s", name);
}

static void shell_word(GString *out, const char *word)
{
    g_autofree char *quoted = text_for_shell(word);
    g_string_append_printf(out, " %s", quoted);
}

static bool shell_option(GString *out, const struct request *request, const struct option *option)
{
    if (request_source(request, option->name).result)
        return false;
    g_autoptr(GString) value = g_string_new("");
    request_append_value(value, request, option->name);
    g_string_append_c(out, ' ');
    spell_flag(out, option);
    if (option->kind != OPTION_FLAG || !request_flag(request, option->name))
        shell_word(out, value->str);
    return true;
}

/* The options given in `request`, but for those that `outer` gives again. */
static bool shell_options(GString *out, const struct request *request, const struct request *outer)
{
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(request->operation, i)); i++) {
        if (!request_given(request, option->name))
            continue;
        if (outer && !operation_has_option(outer->operation, option->name))
            return false;
        if (!(outer && request_given(outer, option->name)) && !shell_option(out, request, option))
            return false;
    }
    return true;
}

bool spell_shell(GString *out, const struct request *request)
{
    const struct request *reading = source_reading(request->input);
    struct source file = reading ? reading->input : request->input;
    if (file.result || !file.name || request_input_count(request) > 1)
        return false;
    size_t start = out->len;
    g_string_append_printf(out, "ogive %s", request->operation->name);
    g_autofree char *path = g_strconcat(file.name[0] == '-' && file.name[1] ? "./" : "", file.name, NULL);
    shell_word(out, path);
    if ((!reading || shell_options(out, reading, request)) && shell_options(out, request, NULL))
        return true;
    g_string_truncate(out, start);
    return false;
}

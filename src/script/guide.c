#include "script/guide.h"

#include "base/bundle.h"
#include "base/text.h"
#include "ops/picture.h"
#include "script/options.h"
#include "script/results.h"
#include "store/help.h"
#include "store/readable.h"

enum { MAX_CANDIDATES = 200 };

/* Appends a record to the array on top of the stack, and pushes that record. */
static void push_record(lua_State *lua, const char *name, const char *help)
{
    lua_newtable(lua);
    state_set_text(lua, "name", name);
    state_set_text(lua, "help", help ? help : "");
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, -3, (lua_Integer)lua_rawlen(lua, -3) + 1);
}

static void push_options(lua_State *lua, const struct operation *operation, GString *kind)
{
    const struct option *option;
    lua_newtable(lua);
    for (size_t i = 0; (option = options_at(operation, i)); i++, lua_pop(lua, 1)) {
        push_record(lua, option->name, option->help);
        options_append_kind_and_default(g_string_truncate(kind, 0), option);
        state_set_text(lua, "kind", kind->str);
    }
}

static int list_operations(lua_State *lua)
{
    GString *scratch = state_text(lua);
    lua_newtable(lua);
    for (const struct operation *const *operation = operations; *operation; operation++, lua_pop(lua, 1)) {
        push_record(lua, (*operation)->name, (*operation)->summary);
        state_set_text(lua, "input", (*operation)->input);
        state_set_text(lua, "example", (*operation)->example);
        push_options(lua, *operation, scratch);
        lua_setfield(lua, -2, "options");
    }
    return 1;
}

/* A result's tables, and its pictures. */
static int list_contents(lua_State *lua)
{
    const struct result *result = results_at(lua, 1).result;
    const struct picture_maker *picture;
    luaL_argcheck(lua, result, 1, "not a result");
    lua_newtable(lua);
    for (size_t t = 0; t < result_table_count(result); t++, lua_pop(lua, 1))
        push_record(lua, result_table_at(result, t)->name, result_table_at(result, t)->help);
    lua_newtable(lua);
    for (size_t p = 0; (picture = result_picture_at(result, NULL, p)); p++, lua_pop(lua, 1))
        push_record(lua, picture->name, picture->help);
    return 2;
}

/* The help of one operation, or with no name the list of them. */
static int describe(lua_State *lua)
{
    const struct operation *operation = operation_find(luaL_optstring(lua, 1, ""));
    GString *text = state_text(lua);
    if (operation)
        help_operation(text, operation, SYNTAX_LUA);
    else
        help_overview(text);
    for (const struct option *added = operation ? options_added(operation) : NULL; added && added->name;
         added++)
        help_option(text, added, SYNTAX_LUA);
    lua_pushstring(lua, text->str);
    return 1;
}

/* A label, and a paragraph that hangs at a column. */
static int fold(lua_State *lua)
{
    const char *label = luaL_checkstring(lua, 1), *paragraph = luaL_checkstring(lua, 2);
    size_t column = (size_t)luaL_checkinteger(lua, 3);
    GString *text = g_string_assign(state_text(lua), label);
    if (*label && text_width(label) + 2 > column)
        g_string_append_c(text, '\n');
    if (*label)
        readable_tab(text, column);
    readable_paragraph(text, paragraph, column);
    lua_pushstring(lua, text->str);
    return 1;
}

/* Of the other arguments, the one that the first most likely misspells. */
static int nearest(lua_State *lua)
{
    const char *candidates[MAX_CANDIDATES + 1] = {0};
    for (int i = 2; i <= MIN(lua_gettop(lua), MAX_CANDIDATES); i++)
        candidates[i - 2] = luaL_checkstring(lua, i);
    lua_pushstring(lua, text_nearest(luaL_checkstring(lua, 1), candidates));
    return 1;
}

void guide_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"operations", list_operations},
        {"contents", list_contents},
        {"describe", describe},
        {"fold", fold},
        {"nearest", nearest},
        {0},
    };
    luaL_setfuncs(lua, functions, 0);
    state_set_text(lua, "definitions", bundle_find("lua/definitions.lua")->bytes);
    lua_getfield(lua, LUA_REGISTRYINDEX, METHODS_KEY);
    lua_setfield(lua, -2, "methods");
}

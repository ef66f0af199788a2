#include "script/variables.h"

#include "base/text.h"

#include "base/clock.h"
#include "ops/spell.h"
#include "script/adaptive.h"
#include "script/binding.h"
#include "script/results.h"
#include "store/workspace_variables.h"

#include <string.h>

enum { THRIFT = 20, LONGEST_PATH = 200 };
static const double NEGLIGIBLE_SECONDS = 0.005;
static const char LATEST[] = "ogive.latest";

/* Breadth first, so that each value gets its shortest name. */
struct walk {
    GArray *found;
    const char *origin;
    int seen, queue; /* on the stack: a set, and pairs of a table and its path */
    lua_Integer queued;
};

static void free_variables(void *variables)
{
    g_array_unref(variables);
}

static bool is_keepable(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TUSERDATA &&
           (results_at(lua, index).result || adaptive_at(lua, index));
}

/* Marks the value on top of the stack. */
static bool is_new(lua_State *lua, const struct walk *walk)
{
    lua_pushvalue(lua, -1);
    bool fresh = lua_rawget(lua, walk->seen) == LUA_TNIL;
    lua_pushvalue(lua, -2);
    lua_pushboolean(lua, true);
    lua_rawset(lua, walk->seen);
    lua_pop(lua, 1);
    return fresh;
}

static void add_found(lua_State *lua, const struct walk *walk, const char *path)
{
    struct source source = results_at(lua, -1);
    struct variable variable = {g_strdup(path), g_strdup(source.name), g_strdup(walk->origin),
                                result_hold(source.result),
                                source.result ? provenance_hold(result_provenance(source.result))
                                              : cat_session_provenance(adaptive_at(lua, -1))};
    g_array_append_val(walk->found, variable);
}

/* Pushes the path of the value on top of the stack, whose key is under it. */
static const char *push_path(lua_State *lua, const char *parent)
{
    const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : NULL;
    if (strlen(parent) > LONGEST_PATH || (key && strlen(key) > LONGEST_PATH))
        return lua_pushstring(lua, *parent ? parent : "result");
    if (key)
        return lua_pushfstring(lua, "%s%s%s", parent, *parent ? "." : "", key);
    if (lua_isinteger(lua, -2))
        return lua_pushfstring(lua, "%s[%I]", parent, lua_tointeger(lua, -2));
    return lua_isnumber(lua, -2) ? lua_pushfstring(lua, "%s[%f]", parent, lua_tonumber(lua, -2))
                                 : lua_pushstring(lua, parent);
}

/* Two variables may name one result, but a table adds only what has no name yet. */
static void visit(lua_State *lua, struct walk *walk, int table, const char *parent)
{
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        bool nested = lua_istable(lua, -1);
        if ((!nested && !is_keepable(lua, -1)) || (!is_new(lua, walk) && (nested || *parent)))
            continue;
        const char *path = push_path(lua, parent);
        lua_pushvalue(lua, -2);
        if (nested) {
            lua_rawseti(lua, walk->queue, ++walk->queued);
            lua_rawseti(lua, walk->queue, ++walk->queued);
        } else {
            add_found(lua, walk, path);
            lua_pop(lua, 2);
        }
    }
}

/* Libraries hold none of the user's work, and ogive.last is not a variable. */
static void pass_over_modules(lua_State *lua, const struct walk *walk)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    is_new(lua, walk);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        is_new(lua, walk);
    lua_pop(lua, 1);
}

static int by_path(const void *a, const void *b)
{
    return text_natural_order(((const struct variable *)a)->path, ((const struct variable *)b)->path);
}

GArray *variables_push_in(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    void **owned = state_own(lua, free_variables);
    int top = lua_gettop(lua);
    struct walk walk = { *owned = variables_new(), binding_push_place(lua), top + 2, .queue = top + 3};
    lua_newtable(lua);
    lua_newtable(lua);
    pass_over_modules(lua, &walk);
    visit(lua, &walk, index, "");
    for (lua_Integer next = 1; next < walk.queued; next += 2, lua_pop(lua, 2)) {
        lua_rawgeti(lua, walk.queue, next);
        lua_rawgeti(lua, walk.queue, next + 1);
        visit(lua, &walk, lua_gettop(lua) - 1, lua_tostring(lua, -1));
    }
    lua_settop(lua, top);
    g_array_sort(walk.found, by_path);
    return walk.found;
}

/* Pops a value, and sets it in the table at `into` if it may hold work. */
static void offer(lua_State *lua, int into, const char *name)
{
    if ((lua_istable(lua, -1) || is_keepable(lua, -1)) && spell_is_lua_name(name) &&
        strcmp(name, "ogive") != 0)
        lua_setfield(lua, into, name);
    else
        lua_pop(lua, 1);
}

/* Pushes a table of the globals, and over them the locals of every function that is running. */
static void push_in_scope(lua_State *lua)
{
    lua_newtable(lua);
    int found = lua_gettop(lua), levels = 0;
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2);)
        offer(lua, found, lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "");
    lua_pop(lua, 1);
    lua_Debug frame;
    while (lua_getstack(lua, levels, &frame))
        levels++;
    while (levels-- > 0 && lua_getstack(lua, levels, &frame) && lua_getinfo(lua, "S", &frame)) {
        const char *name;
        for (int n = 1; strcmp(frame.source, PRELUDE_CHUNK) != 0 && (name = lua_getlocal(lua, &frame, n));
             n++)
            offer(lua, found, name);
    }
}

GArray *variables_push_all(lua_State *lua)
{
    push_in_scope(lua);
    return variables_push_in(lua, -1);
}

/* The latest result may not have reached its variable yet. */
static void publish_for_rescue(lua_State *lua, struct script *script)
{
    push_in_scope(lua);
    int found = lua_gettop(lua);
    bool taken = lua_getfield(lua, found, "last") != LUA_TNIL;
    lua_getfield(lua, LUA_REGISTRYINDEX, LATEST);
    offer(lua, found, taken ? "ogive_last" : "last");
    GArray *variables = variables_push_in(lua, found);
    pthread_mutex_lock(&script->lock);
    GArray *earlier = script->rescue;
    script->rescue = g_array_ref(variables);
    pthread_mutex_unlock(&script->lock);
    if (earlier)
        g_array_unref(earlier);
}

void variables_publish(lua_State *lua)
{
    struct script *script = state_script(lua);
    int top = lua_gettop(lua);
    double began = clock_seconds();
    if (script->host.session)
        session_set_variables(script->host.session, variables_push_all(lua));
    else if (script->host.rescue != RESCUE_NEVER)
        publish_for_rescue(lua, script);
    lua_settop(lua, top);
    double taken = clock_seconds() - began;
    script->publish_after = taken < NEGLIGIBLE_SECONDS ? 0 : began + THRIFT * taken;
    if (script->host.rescue == RESCUE_AT_INTERVALS)
        script->publish_after = MAX(script->publish_after, began + RESCUE_INTERVAL);
    script->published_interrupted = script->interrupted;
}

void variables_publish_result(lua_State *lua, int latest)
{
    const struct script *script = state_script(lua);
    if (script->host.rescue != RESCUE_NEVER) {
        lua_pushvalue(lua, latest);
        lua_setfield(lua, LUA_REGISTRYINDEX, LATEST);
    }
    if (script->interrupted || clock_seconds() >= script->publish_after)
        variables_publish(lua);
}

struct workspace *script_rescue(struct script *script)
{
    struct workspace *workspace = workspace_new();
    pthread_mutex_lock(&script->lock);
    if (script->rescue)
        workspace_add_variables(workspace, script->rescue, false);
    pthread_mutex_unlock(&script->lock);
    return workspace;
}

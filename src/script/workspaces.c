#include "script/workspaces.h"

#include "ops/fingerprint.h"
#include "ops/spell.h"
#include "script/adaptive.h"
#include "script/binding.h"
#include "script/results.h"
#include "script/tables.h"
#include "script/variables.h"
#include "store/autosave.h"
#include "store/workspace_session.h"
#include "store/workspace_variables.h"

#include <string.h>

static void free_workspace(void *workspace)
{
    workspace_free(workspace);
}

static void free_lines(void *lines)
{
    g_array_unref(lines);
}

/* Pushes options[name], where the options are the second argument and have only the names that are `known`.
 */
static int push_option(lua_State *lua, const char *name, const char *const *known, const char *usage)
{
    if (lua_isnil(lua, 2)) {
        lua_pushnil(lua);
        return LUA_TNIL;
    }
    if (!lua_istable(lua, 2))
        state_raise(lua, usage);
    for (lua_pushnil(lua); lua_next(lua, 2); lua_pop(lua, 1))
        if (lua_type(lua, -2) != LUA_TSTRING || !g_strv_contains(known, lua_tostring(lua, -2)))
            state_raise(lua, usage);
    return lua_getfield(lua, 2, name);
}

/* The option `results`, which is on top of the stack. */
static void check_chosen(lua_State *lua)
{
    int table = lua_gettop(lua);
    if (!lua_istable(lua, table) || tables_length(lua, table) > 0)
        state_raise(lua, "results takes them by name, as in { results = { rasch = a, free = b } }.");
    tables_push_keys(lua, table);
    for (lua_Integer k = 1; lua_rawgeti(lua, -1, k) != LUA_TNIL; k++, lua_pop(lua, 2)) {
        const char *name = lua_tostring(lua, -1);
        bool several = lua_getfield(lua, table, name) == LUA_TTABLE;
        if (!(several || results_at(lua, -1).result || adaptive_at(lua, -1)) || !spell_is_lua_name(name))
            luaL_error(lua,
                       "\"%s\" must be a result, a test or a table of them, under a name that a variable "
                       "could have.",
                       name);
    }
    lua_settop(lua, table);
}

static void save_variables(lua_State *lua, const GArray *variables, const char *path, bool replace)
{
    if (variables->len == 0)
        state_raise(
            lua, "There is nothing to save. Keep a result in a variable, or give { results = { a = fit } }.");
    struct workspace *workspace = *state_own(lua, free_workspace) = workspace_new();
    workspace_add_variables(workspace, variables, false);
    struct error error;
    if (workspace_save(workspace, path, replace, &error))
        return;
    /* The error ends a script, whereas at a prompt the user can try again. */
    const struct script_host *host = &state_script(lua)->host;
    if (!host->session && host->rescue != RESCUE_ALWAYS)
        autosave_instead(workspace, &error);
    state_raise(lua, error.message);
}

static int save(lua_State *lua)
{
    static const char *const known[] = {"results", "replace", NULL};
    static const char usage[] = "save has two options, as in { results = { rasch = a }, replace = true }.";
    state_expand_home(lua, 1);
    const char *path = luaL_checkstring(lua, 1);
    lua_settop(lua, 2);
    push_option(lua, "replace", known, usage);
    bool replace = lua_toboolean(lua, -1), chosen = push_option(lua, "results", known, usage) != LUA_TNIL;
    struct session *session = state_script(lua)->host.session;
    if (chosen)
        check_chosen(lua);
    if (chosen || !session) {
        save_variables(lua, chosen ? variables_push_in(lua, -1) : variables_push_all(lua), path, replace);
        return 0;
    }
    variables_publish(lua);
    struct error error;
    if (!session_save(session, path, replace, &error))
        state_raise(lua, error.message);
    return 0;
}

/* Outside the workbench nothing runs in the background unasked, so work that was under way ends here. */
static void conclude(lua_State *lua, struct workspace *workspace, bool resume)
{
    const struct script_host *host = &state_script(lua)->host;
    for (size_t r = 0; resume && r < workspace->results->len; r++) {
        struct kept *kept = workspace_at(workspace, r);
        if (kept->result)
            continue;
        job_listen(kept->job, host->listener, host->context);
        binding_run(lua, kept->job);
        state_check_interrupt(lua);
        kept->result = job_result(kept->job);
    }
    workspace_settle(workspace);
}

static void push_kept(lua_State *lua, const struct kept *kept)
{
    const struct script_host *host = &state_script(lua)->host;
    const struct cat_session *cat_session = result_component(kept->result, "cat session");
    if (cat_session) {
        const struct request *request = *state_own_request(lua) = cat_session_request(cat_session);
        adaptive_push(lua, request, cat_session);
    } else if (kept->job) {
        results_push(lua, kept->job, NULL);
    } else {
        results_push(lua, kept->adopted->job, kept->adopted->name);
    }
    if (kept->result->caution) {
        host->report(host->context, "caution",
                     lua_pushfstring(lua, "%s: %s", kept->name, kept->result->caution));
        lua_pop(lua, 1);
    }
}

static int open_file(lua_State *lua)
{
    state_expand_home(lua, 1);
    const char *path = luaL_checkstring(lua, 1);
    lua_settop(lua, 2);
    push_option(lua, "resume", (const char *const[]){"resume", NULL},
                "open has one option: { resume = true }.");
    bool resume = lua_toboolean(lua, -1);
    struct error error;
    void **owned = state_own(lua, free_workspace);
    struct workspace *workspace = *owned = workspace_open(path, &error);
    if (!workspace)
        state_raise(lua, error.message);
    struct session *session = state_script(lua)->host.session;
    if (session)
        session_take_workspace(session, workspace, path, false);
    else
        conclude(lua, workspace, resume);
    lua_newtable(lua);
    int opened = lua_gettop(lua);
    for (size_t r = 0; r < workspace->results->len; r++, lua_settop(lua, opened))
        if (workspace_at(workspace, r)->result) {
            push_kept(lua, workspace_at(workspace, r));
            lua_setfield(lua, opened, workspace_at(workspace, r)->name);
        }
    return 1;
}

static int journal(lua_State *lua)
{
    struct session *session = state_script(lua)->host.session;
    state_expand_home(lua, 1);
    const char *path = luaL_optstring(lua, 1, NULL);
    struct error error;
    if (!session && path)
        state_raise(lua, "Only the workbench keeps a journal. For a workspace's, run: ogive journal FILE");
    if (!session) {
        lua_pushliteral(lua, "");
        return 1;
    }
    if (path && !session_write_journal(session, path, &error))
        state_raise(lua, error.message);
    if (path)
        return 0;
    const GArray *lines = *state_own(lua, free_lines) = journal_lines(session_journal(session), true);
    void **script = state_own(lua, g_free);
    lua_pushstring(lua, *script = journal_script(lines));
    return 1;
}

static int check_file(lua_State *lua)
{
    state_expand_home(lua, 1);
    const char *path = luaL_checkstring(lua, 1), *expected = luaL_checkstring(lua, 2);
    const struct script_host *host = &state_script(lua)->host;
    char *fingerprint = fingerprint_of(path);
    bool same = g_strcmp0(fingerprint, expected) == 0, there = fingerprint;
    g_free(fingerprint);
    if (!same && there)
        host->report(
            host->context, "caution",
            lua_pushfstring(lua,
                            "%s has changed since the journal was written, so these results may differ "
                            "from the original ones. A saved workspace holds the data as they were.",
                            path));
    lua_pushboolean(lua, same);
    return 1;
}

void workspaces_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"save", save}, {"open", open_file}, {"journal", journal}, {"check_file", check_file}, {0}};
    luaL_setfuncs(lua, functions, 0);
}

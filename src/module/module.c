/* `require "ogive"` in a Lua that another program runs. Ogive is a guest there: it sets no globals, hooks or
 * signal handlers, and leaves the locale as it was. */
#include "cli/report.h"
#include "script/core.h"
#include "script/state.h"

#include <stdlib.h>

/* The scripts of the states that are still open, whose notes would be lost to os.exit. */
static GSList *guests;
G_LOCK_DEFINE_STATIC(guests);

static void report_for_guest(G_GNUC_UNUSED void *context, const char *label, const char *text)
{
    report(label, text);
}

/* On ^C the stock interpreter sets a hook for the very next instruction, which a job would keep waiting. */
static void follow_job(struct job *job, void *main_thread)
{
    if (lua_gethook(main_thread) && lua_gethookcount(main_thread) == 1)
        job_stop(job);
    report_progress(job, NULL);
}

__attribute__((destructor)) static void report_last_notes(void)
{
    G_LOCK(guests);
    for (const GSList *guest = guests; guest; guest = guest->next)
        notes_report(guest->data);
    G_UNLOCK(guests);
}

static int leave(lua_State *lua)
{
    struct script *script = state_script(lua);
    G_LOCK(guests);
    guests = g_slist_remove(guests, script);
    G_UNLOCK(guests);
    notes_report(script);
    freelocale(script->locale.own);
    script->lua = NULL;
    script_free(script);
    return 0;
}

/* The host finalizes the newest object first, so the script outlasts all that Ogive makes after this. */
static void attach_script(lua_State *lua)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main_thread = lua_tothread(lua, -1);
    struct script *script = state_attach(
        lua, &(struct script_host){stdout, report_for_guest, main_thread, .listener = follow_job});
    script->lua = main_thread;
    script->locale.own = newlocale(LC_ALL_MASK, "C", NULL);
    lua_newuserdatauv(lua, 0, 0);
    lua_newtable(lua);
    lua_pushcfunction(lua, leave);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    G_LOCK(guests);
    guests = g_slist_prepend(guests, script);
    G_UNLOCK(guests);
}

/* Pushes a copy of the named fields of the table at `index`, and to `depth` of the tables in them. */
static void push_copy(lua_State *lua, int index, int depth)
{
    index = lua_absindex(lua, index);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, index);) {
        if (depth > 0 && lua_istable(lua, -1)) {
            push_copy(lua, -1, depth - 1);
            lua_remove(lua, -2);
        }
        if (lua_type(lua, -2) == LUA_TSTRING)
            lua_setfield(lua, -3, lua_tostring(lua, -2));
        else
            lua_pop(lua, 1);
    }
}

static int run_prelude(lua_State *lua)
{
    core_open(lua);
    lua_getglobal(lua, "ogive");
    return 1;
}

/* The prelude replaces `print` and parts of `os`, so it runs with copies standing in for the globals. */
static void push_module(lua_State *lua)
{
    lua_pushglobaltable(lua);
    int globals = lua_gettop(lua);
    push_copy(lua, globals, 1);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, LUA_GNAME);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushcfunction(lua, run_prelude);
    int status = lua_pcall(lua, 0, 1, 0);
    lua_pushvalue(lua, globals);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    if (status != LUA_OK)
        lua_error(lua);
}

__attribute__((visibility("default"))) int luaopen_ogive(lua_State *lua);

int luaopen_ogive(lua_State *lua)
{
    luaL_checkversion(lua);
    if (!state_script(lua))
        attach_script(lua);
    push_module(lua);
    return 1;
}

#include "base/clock.h"
#include "script/core.h"

#include "ops/spell.h"
#include "script/results.h"
#include "script/variables.h"

#include <lualib.h>
#include <string.h>

enum { MAX_CALLERS = 6 };

static const size_t MAX_CONSOLE_BYTES = (size_t)2 << 30;

/* The registry's key for what the prelude returns. */
static const char CONSOLE[] = "ogive.console";

/* In the workbench, a loop that fills the memory must end in a Lua error and not take the results with it. */
static void *allocate_within_limit(void *context, void *block, size_t old_size, size_t size)
{
    struct script *script = context;
    size_t others = script->bytes - (block ? old_size : 0);
    void *moved = size <= MAX_CONSOLE_BYTES - others ? g_try_realloc(block, size) : NULL;
    if (moved || size == 0)
        script->bytes = others + size;
    return moved;
}

static int open_libraries(lua_State *lua)
{
    luaL_openlibs(lua);
    core_open(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, CONSOLE);
    return 0;
}

static void push_console_function(lua_State *lua, const char *name)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, CONSOLE);
    lua_getfield(lua, -1, name);
}

/* Replaces the message at 2 by the console's wording of it, unless Lua is in no state to give one. */
static void reword(lua_State *lua)
{
    if (lua_getfield(lua, LUA_REGISTRYINDEX, CONSOLE) == LUA_TTABLE) {
        lua_getfield(lua, -1, "reword");
        lua_pushvalue(lua, 2);
        if (lua_pcall(lua, 1, 1, 0) == LUA_OK)
            lua_replace(lua, 2);
    }
    lua_settop(lua, 2);
}

/* Turns any error value into text, followed by the lines of files that led to it. */
static int explain(lua_State *lua)
{
    /* This is the last moment at which an interrupted script's locals exist. */
    const struct script *script = state_script(lua);
    if (script->host.rescue == RESCUE_AT_INTERVALS && script->interrupted && !script->published_interrupted)
        variables_publish(lua);
    luaL_tolstring(lua, 1, NULL);
    reword(lua);
    const char *message = lua_tostring(lua, 2);
    lua_Debug frame;
    for (int level = 1, callers = 0; callers < MAX_CALLERS && level < 100 && lua_getstack(lua, level, &frame);
         level++) {
        if (!lua_getinfo(lua, "Sl", &frame) || frame.currentline <= 0 || *frame.source != '@')
            continue;
        if (!strstr(message, lua_pushfstring(lua, "%s:%d", frame.short_src, frame.currentline))) {
            message = lua_pushfstring(lua, "%s\n  from %s", message, lua_tostring(lua, -1));
            lua_replace(lua, 2);
            callers++;
        }
        lua_settop(lua, 2);
    }
    return 1;
}

enum script_end script_protect(struct script *script, lua_CFunction body, void *argument)
{
    lua_State *lua = script->lua;
    state_watch_interrupt(lua);
    lua_pushcfunction(lua, explain);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, argument);
    bool failed = lua_pcall(lua, 1, 0, 1) != LUA_OK, interrupted = script->interrupted;
    fflush(script->host.out);
    notes_report(script);
    if (failed && !interrupted)
        script->host.report(script->host.context, "error",
                            lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "unknown error");
    lua_settop(lua, 0);
    return interrupted ? SCRIPT_INTERRUPTED : failed ? SCRIPT_FAILED : SCRIPT_DONE;
}

static int list_names(lua_State *lua)
{
    push_console_function(lua, "names");
    lua_call(lua, 0, 1);
    struct script *script = state_script(lua);
    pthread_mutex_lock(&script->lock);
    g_free(script->names);
    script->names = g_strdup(lua_tostring(lua, -1));
    pthread_mutex_unlock(&script->lock);
    return 0;
}

struct script *script_new(const struct script_host *host)
{
    struct script *script = state_attach(luaL_newstate(), host);
    if (host->session) {
        script->bytes = (size_t)lua_gc(script->lua, LUA_GCCOUNT) * 1024 + lua_gc(script->lua, LUA_GCCOUNTB);
        lua_setallocf(script->lua, allocate_within_limit, script);
    }
    script->publish_after = host->rescue == RESCUE_AT_INTERVALS ? clock_seconds() + RESCUE_INTERVAL : 0;
    script_protect(script, open_libraries, NULL);
    return script;
}

void script_close(struct script *script)
{
    g_clear_pointer(&script->lua, lua_close);
}

void script_free(struct script *script)
{
    script_close(script);
    g_hash_table_unref(script->shown_notes);
    g_ptr_array_unref(script->notes);
    g_free(script->names);
    g_clear_pointer(&script->rescue, g_array_unref);
    pthread_mutex_destroy(&script->lock);
    g_free(script);
}

struct program {
    const char *path, *code;
    char **arguments;
};

static int run_program(lua_State *lua)
{
    const struct program *program = lua_touserdata(lua, 1);
    int loaded = program->code ? luaL_loadbufferx(lua, program->code, strlen(program->code), "=-e", "t")
                               : luaL_loadfilex(lua, strcmp(program->path, "-") ? program->path : NULL, "t");
    if (loaded != LUA_OK)
        lua_error(lua);
    int count = (int)g_strv_length(program->arguments);
    luaL_checkstack(lua, count + 3, "too many arguments");
    for (int i = 0; i < count; i++)
        lua_pushstring(lua, program->arguments[i]);
    lua_createtable(lua, count, 1);
    for (int i = 0; i <= count; i++) {
        lua_pushstring(lua, i ? program->arguments[i - 1] : program->path);
        lua_rawseti(lua, -2, i);
    }
    lua_setglobal(lua, "arg");
    lua_call(lua, count, 0);
    return 0;
}

enum script_end script_run_file(struct script *script, const char *path, char **arguments)
{
    return script_protect(script, run_program, &(struct program){path, NULL, arguments});
}

enum script_end script_run_code(struct script *script, const char *code, char **arguments)
{
    return script_protect(script, run_program, &(struct program){"-e", code, arguments});
}

static int enter(lua_State *lua)
{
    push_console_function(lua, "enter");
    lua_pushstring(lua, lua_touserdata(lua, 1));
    lua_call(lua, 1, 0);
    return 0;
}

static int publish(lua_State *lua)
{
    variables_publish(lua);
    return 0;
}

void script_list_names(struct script *script)
{
    script_protect(script, list_names, NULL);
}

enum script_end script_enter(struct script *script, const char *code)
{
    enum script_end end = script_protect(script, enter, (void *)code);
    script_protect(script, publish, NULL);
    if (end == SCRIPT_DONE || end == SCRIPT_FAILED)
        script_list_names(script);
    return end;
}

static int print_reference(lua_State *lua)
{
    push_console_function(lua, "reference");
    lua_call(lua, 0, 0);
    return 0;
}

enum script_end script_print_reference(struct script *script)
{
    return script_protect(script, print_reference, NULL);
}

char *script_configuration(void)
{
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "ogive", "config.lua", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    g_autofree char *literal = spell_lua_quoted(path);
    return g_strdup_printf("dofile(%s)", literal);
}

bool script_is_unfinished(const char *code)
{
    g_autofree char *expression = g_strconcat("return ", code, NULL);
    const char *readings[] = {expression, code};
    lua_State *lua = luaL_newstate();
    bool unfinished = false, sound = false;
    for (size_t i = 0; i < G_N_ELEMENTS(readings) && !sound; i++) {
        sound = luaL_loadbufferx(lua, readings[i], strlen(readings[i]), CONSOLE_CHUNK, "t") == LUA_OK;
        unfinished = !sound && (unfinished || g_str_has_suffix(lua_tostring(lua, -1), "<eof>"));
    }
    lua_close(lua);
    return unfinished;
}

void script_interrupt(struct script *script)
{
    pthread_mutex_lock(&script->lock);
    script->interrupted = true;
    if (script->job)
        job_stop(script->job);
    pthread_mutex_unlock(&script->lock);
}

void script_resume(struct script *script)
{
    script->interrupted = false;
}

bool script_in_operation(struct script *script)
{
    pthread_mutex_lock(&script->lock);
    bool running = script->job != NULL;
    pthread_mutex_unlock(&script->lock);
    return running;
}

char **script_names(struct script *script)
{
    pthread_mutex_lock(&script->lock);
    g_autoptr(GString) names = g_string_new(script->names);
    pthread_mutex_unlock(&script->lock);
    g_autoptr(GPtrArray) entries = script->host.session ? session_entries(script->host.session) : NULL;
    for (size_t e = 0; entries && e < entries->len; e++) {
        const struct entry *entry = entries->pdata[e];
        struct result *result = job_result(entry->job);
        g_string_append_printf(names, "\n%s", entry->name);
        if (result)
            results_append_members(names, entry->name, result);
        result_release(result);
    }
    return g_strsplit(names->str, "\n", -1);
}

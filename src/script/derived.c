#include "script/derived.h"

#include "estimate/mcmc/chains.h"
#include "estimate/mcmc/draws.h"
#include "script/results.h"
#include "script/tables.h"

#include <float.h>
#include <math.h>

/* The stack, as `derived_evaluate` lays it out. */
enum { RUN = 1, GIVEN, OPTIONS, KEPT, WARMUP, DRAW };

/* What a function is given: one draw, whose parameters are read as they are asked for. Its user values are
 * the run, which keeps `chains` alive, and the parameters' numbers by name. */
struct draw {
    const struct chains *chains;
    size_t chain, iteration;
};

enum { OF_RUN = 1, NUMBERS };

static int read_parameter(lua_State *lua)
{
    const struct draw *draw = lua_touserdata(lua, 1);
    lua_getiuservalue(lua, 1, OF_RUN);
    if (!results_at(lua, -1).result)
        return luaL_error(lua, "The run of this draw is gone.");
    lua_getiuservalue(lua, 1, NUMBERS);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) == LUA_TNIL)
        return luaL_error(lua,
                          "The run has no parameter %s. Its table parameters lists them, such as p[\"%s\"].",
                          luaL_tolstring(lua, 2, NULL), draw->chains->names[0]);
    double value;
    draws_trace(draw->chains->draws, draw->chain, (size_t)lua_tointeger(lua, -1), false, draw->iteration,
                draw->iteration + 1, &value);
    lua_pushnumber(lua, value);
    return 1;
}

/* For `pairs`, in the order of the table parameters. */
static int next_parameter(lua_State *lua)
{
    const struct draw *draw = lua_touserdata(lua, lua_upvalueindex(1));
    size_t next = (size_t)lua_tointeger(lua, lua_upvalueindex(2));
    lua_getiuservalue(lua, lua_upvalueindex(1), OF_RUN);
    if (!results_at(lua, -1).result || next == draw->chains->parameters)
        return 0;
    lua_pushinteger(lua, (lua_Integer)next + 1);
    lua_replace(lua, lua_upvalueindex(2));
    lua_pushstring(lua, draw->chains->names[next]);
    lua_getfield(lua, lua_upvalueindex(1), draw->chains->names[next]);
    return 2;
}

static int list_parameters(lua_State *lua)
{
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_parameter, 2);
    return 1;
}

static struct draw *push_draw(lua_State *lua, const struct chains *chains)
{
    struct draw *draw = lua_newuserdatauv(lua, sizeof *draw, NUMBERS);
    *draw = (struct draw){.chains = chains};
    lua_pushvalue(lua, RUN);
    lua_setiuservalue(lua, -2, OF_RUN);
    lua_createtable(lua, 0, (int)chains->parameters);
    for (size_t p = 0; p < chains->parameters; p++) {
        lua_pushinteger(lua, (lua_Integer)p);
        lua_setfield(lua, -2, chains->names[p]);
    }
    lua_setiuservalue(lua, -2, NUMBERS);
    lua_createtable(lua, 0, 3);
    lua_pushcfunction(lua, read_parameter);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, list_parameters);
    lua_setfield(lua, -2, "__pairs");
    state_set_text(lua, "__metatable", "ogive.draw");
    lua_setmetatable(lua, -2);
    return draw;
}

/* Calls the function at `index` on the draw. True counts as 1 and false as 0; anything else is NAN. */
static double call_on_draw(lua_State *lua, int index)
{
    state_check_interrupt(lua);
    lua_pushvalue(lua, index);
    lua_pushvalue(lua, DRAW);
    lua_call(lua, 1, 1);
    double value = lua_isboolean(lua, -1)             ? lua_toboolean(lua, -1)
                   : lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1)
                                                      : NAN;
    lua_pop(lua, 1);
    return value;
}

/* Adds a column for the function on top of the stack to KEPT or WARMUP. Returns false, with `draw` at the
 * place, if a value is not a finite number. */
static bool add_column(lua_State *lua, const char *name, struct draw *draw, int columns)
{
    const struct chains *chains = draw->chains;
    size_t first = columns == KEPT ? chains->warmup : 0,
           end = columns == KEPT ? chains->iterations : chains->warmup;
    int function = lua_gettop(lua);
    lua_Integer row = 0;
    lua_newtable(lua);
    for (size_t c = 0; c < chains->count; c++)
        for (size_t i = first; i < end; i++) {
            *draw = (struct draw){chains, c, i};
            double value = call_on_draw(lua, function);
            if (!(fabs(value) <= FLT_MAX)) {
                lua_settop(lua, function);
                return false;
            }
            lua_pushnumber(lua, value);
            lua_rawseti(lua, -2, ++row);
        }
    lua_setfield(lua, columns, name);
    return true;
}

static void set_values(lua_State *lua, const char *option, int columns)
{
    if (lua_getfield(lua, OPTIONS, option) != LUA_TNIL)
        luaL_error(lua, "derive takes either functions or %s, not both.", option);
    lua_pushvalue(lua, columns);
    lua_setfield(lua, OPTIONS, option);
}

void derived_evaluate(lua_State *lua)
{
    const struct result *run = results_at(lua, RUN).result;
    const struct chains *chains = run ? result_component(run, "chains") : NULL;
    if (lua_gettop(lua) != GIVEN || !lua_istable(lua, GIVEN) || tables_length(lua, GIVEN) > 0)
        return;
    for (int table = OPTIONS; table <= WARMUP; table++)
        lua_newtable(lua);
    struct draw *draw = chains && chains_kept(chains) ? push_draw(lua, chains) : NULL;
    size_t functions = 0;
    /* A far start may lie where a function has no value. The warm-up is then left out. */
    bool with_warmup = draw && chains->warmup > 0;
    tables_push_keys(lua, GIVEN);
    for (lua_Integer k = 1; lua_rawgeti(lua, -1, k) != LUA_TNIL; k++, lua_pop(lua, 2)) {
        const char *name = lua_tostring(lua, -1);
        if (lua_getfield(lua, GIVEN, name) != LUA_TFUNCTION) {
            lua_pushvalue(lua, -1);
            lua_setfield(lua, OPTIONS, name);
        } else if (draw) {
            if (!add_column(lua, name, draw, KEPT))
                luaL_error(
                    lua, "%s must return a finite number, true or false, and did not at draw %d of chain %d.",
                    name, (int)(draw->iteration - chains->warmup + 1), (int)draw->chain + 1);
            with_warmup = with_warmup && add_column(lua, name, draw, WARMUP);
            functions++;
        }
    }
    if (functions)
        set_values(lua, "values", KEPT);
    if (functions && with_warmup)
        set_values(lua, "warmup_values", WARMUP);
    lua_copy(lua, OPTIONS, GIVEN);
    lua_settop(lua, GIVEN);
}

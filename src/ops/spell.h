/* A request written down, as the line of Lua and the shell command that would make it again. */
#pragma once

#include "ops/request.h"

/* `name = ogive.fit(d1, { model = "2pl" })`, or the call alone where `name` is NULL. */
void spell_lua(GString *out, const struct request *request, const char *name);

/* The same, with any table of data written out. Returns false if it rests on some other result that has no
 * name. */
bool spell_lua_whole(GString *out, const struct request *request, const char *name);

/* `ogive fit exam.csv --model 2pl`. Returns false and appends nothing if the request rests on a result
 * that no file name and reading options stand for. */
bool spell_shell(GString *out, const struct request *request);

/* A Lua string literal, on one line and harmless on a terminal. */
void spell_lua_string(GString *out, const char *text, size_t size);
/* The same, which the caller frees. */
char *spell_lua_quoted(const char *text);

/* Whether Lua takes this as a bare name. */
bool spell_is_lua_name(const char *text);

/* "--max-items" */
void spell_flag(GString *out, const struct option *option);

/* The request that read a data result, or NULL for any other source. */
const struct request *source_reading(struct source source);

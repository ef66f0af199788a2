#include "ops/journal.h"

#include "base/outside.h"
#include "base/text.h"
#include "ops/fingerprint.h"
#include "ops/session.h"
#include "ops/spell.h"

#include <inttypes.h>
#include <string.h>

/* Only a long loop over tables of data comes near it. */
enum { MAX_BYTES = 64 << 20 };

struct journal {
    pthread_mutex_t lock; /* guards all below */
    GArray *lines;        /* an unfinished job's has no Lua yet */
    GArray *unfinished;
    GStringChunk *texts;
    size_t bytes;
    _Atomic size_t clearings;
};

struct unfinished {
    size_t line;
    struct entry *entry;
    struct request *request;
};

static void clear_unfinished(void *element)
{
    entry_release(((struct unfinished *)element)->entry);
    request_free(((struct unfinished *)element)->request);
}

struct journal *journal_new(void)
{
    struct journal *journal = g_new(struct journal, 1);
    *journal = (struct journal){
        PTHREAD_MUTEX_INITIALIZER, g_array_new(false, false, sizeof(struct journal_line)),
        g_array_new(false, false, sizeof(struct unfinished)), .texts = g_string_chunk_new(4096)};
    g_array_set_clear_func(journal->unfinished, clear_unfinished);
    return journal;
}

void journal_free(struct journal *journal)
{
    g_array_unref(journal->unfinished);
    g_array_unref(journal->lines);
    g_string_chunk_free(journal->texts);
    pthread_mutex_destroy(&journal->lock);
    g_free(journal);
}

void journal_clear(struct journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    g_array_set_size(journal->unfinished, 0);
    g_array_set_size(journal->lines, 0);
    journal->bytes = 0;
    journal->clearings++;
    pthread_mutex_unlock(&journal->lock);
}

size_t journal_edition(struct journal *journal)
{
    return journal->clearings + 1;
}

static const char *store(struct journal *journal, const char *lua)
{
    journal->bytes += strlen(lua);
    return journal->bytes > MAX_BYTES ? "error(\"The journal had reached its limit of 64 MB by here.\")"
                                      : g_string_chunk_insert(journal->texts, lua);
}

static void add_line(struct journal *journal, const char *origin, const char *lua)
{
    struct journal_line line = {g_string_chunk_insert_const(journal->texts, origin), lua};
    g_array_append_val(journal->lines, line);
}

void journal_add(struct journal *journal, const char *origin, const char *lua)
{
    pthread_mutex_lock(&journal->lock);
    add_line(journal, origin, store(journal, lua));
    pthread_mutex_unlock(&journal->lock);
}

/* No line end, of any kind, may let the text out of its comment. */
static void append_comment(GString *out, const char *start, const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append_printf(out, "%s-- %s", line == lines ? "" : "\n", start);
        text_append_safe(out, g_strdelimit(*line, "\t", ' '));
    }
}

void journal_add_remark(struct journal *journal, const char *origin, const char *text)
{
    g_autoptr(GString) comment = g_string_new("");
    append_comment(comment, "> ", text);
    journal_add(journal, origin, comment->str);
}

void journal_add_job(struct journal *journal, struct entry *entry, struct request *request)
{
    pthread_mutex_lock(&journal->lock);
    g_array_append_vals(journal->unfinished,
                        &(struct unfinished){journal->lines->len, entry_hold(entry), request}, 1);
    add_line(journal, entry->origin, NULL);
    pthread_mutex_unlock(&journal->lock);
}

static void set_integer(struct request *request, const char *option, uint64_t value)
{
    g_autofree char *digits = g_strdup_printf("%" PRIu64, value);
    request_set(request, option, digits, &(struct error){0});
}

static void spell_ending(GString *out, struct request *request, const struct provenance *provenance)
{
    uint64_t seed;
    if (!request_given(request, "seed") && outside_drew_seed(provenance->record, &seed))
        set_integer(request, "seed", seed);
    if (provenance->state != WORK_STOPPED)
        return;
    if (provenance->mark && operation_has_option(request->operation, "stop_at"))
        set_integer(request, "stop_at", provenance->mark);
    else
        g_string_append(
            out, "-- This was stopped at a place that cannot be found again. Here it runs to its end.\n");
}

static char *spell(struct request *request, const struct provenance *provenance, const char *name,
                   bool failed)
{
    GString *lua = g_string_new("");
    g_autoptr(GString) line = g_string_new("");
    if (provenance) {
        fingerprint_spell_checks(lua, provenance);
        spell_ending(lua, request, provenance);
    }
    bool whole = spell_lua_whole(line, request, name);
    if (failed)
        append_comment(lua, "Gave no result: ", line->str);
    else if (!whole)
        append_comment(lua, "Rests on a function or a value that has no name: ", line->str);
    else
        g_string_append(lua, line->str);
    return g_string_free(lua, false);
}

char *journal_spell(struct request *request, const struct provenance *provenance, const char *name)
{
    return spell(request, provenance, name, !provenance);
}

static const char *spell_job(struct journal *journal, const struct unfinished *job, bool ended)
{
    struct provenance *provenance = ended ? job_provenance(job->entry->job) : NULL;
    g_autofree char *lua = spell(job->request, provenance, job->entry->name, ended && !provenance);
    provenance_release(provenance);
    return store(journal, lua);
}

static void settle(struct journal *journal)
{
    for (size_t u = journal->unfinished->len; u-- > 0;) {
        const struct unfinished *job = &g_array_index(journal->unfinished, struct unfinished, u);
        if (!job_ended(job->entry->job))
            continue;
        g_array_index(journal->lines, struct journal_line, job->line).lua = spell_job(journal, job, true);
        g_array_remove_index(journal->unfinished, u);
    }
}

void journal_settle(struct journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    settle(journal);
    pthread_mutex_unlock(&journal->lock);
}

GArray *journal_lines(struct journal *journal, bool unfinished)
{
    pthread_mutex_lock(&journal->lock);
    settle(journal);
    GArray *lines = g_array_copy(journal->lines);
    for (size_t u = journal->unfinished->len; u-- > 0;) {
        const struct unfinished *job = &g_array_index(journal->unfinished, struct unfinished, u);
        if (unfinished)
            g_array_index(lines, struct journal_line, job->line).lua = spell_job(journal, job, false);
        else
            g_array_remove_index(lines, job->line);
    }
    pthread_mutex_unlock(&journal->lock);
    return lines;
}

char *journal_script(const GArray *lines)
{
    GString *out =
        g_string_new("-- An Ogive journal. Replay it, where its data files are, with: ogive run THIS_FILE\n");
    const char *origin = NULL;
    for (size_t l = 0; l < lines->len; l++) {
        struct journal_line line = g_array_index(lines, struct journal_line, l);
        if (g_strcmp0(origin, line.origin) != 0 && *line.origin) {
            append_comment(g_string_append_c(out, '\n'), "From ", line.origin);
            g_string_append_c(out, '\n');
        }
        origin = line.origin;
        g_auto(GStrv) parts = g_strsplit(line.lua, "\n", -1);
        for (char **part = parts; *part; part++) {
            text_append_safe(out, *part);
            g_string_append_c(out, '\n');
        }
    }
    return g_string_free(out, false);
}

#include "store/report/sitting.h"

#include "data/catalog.h"
#include "data/cell.h"
#include "ops/bank/answers.h"
#include "ops/job.h"
#include "ops/read.h"
#include "ops/subjob.h"

static struct result *run_and_free(struct request *request, struct error *error)
{
    struct result *result = request_run(request, error);
    request_free(request);
    return result;
}

static void add_words(struct request *request, const char *option, GStrvBuilder *more)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_auto(GStrv) added = g_strv_builder_end(more);
    g_strv_builder_addv(all, (const char **)request_words(request, option));
    g_strv_builder_addv(all, (const char **)added);
    g_auto(GStrv) words = g_strv_builder_end(all);
    if (*added)
        request_set_words(request, option, (const char *const *)words, &(struct error){0});
}

static void add_setting(GStrvBuilder *words, const struct coding *item, const char *value)
{
    g_autofree char *word = g_strconcat(item->column->name, "=", value, NULL);
    g_strv_builder_add(words, word);
}

static void free_table(void *table)
{
    table_free(table);
}

/* As a whole key where the user gave none, since the notes would call each `rekey` the user's own. */
static void follow_key(struct request *request, const struct reading *reading, bool user_gave_key)
{
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    struct table *table = table_new(0);
    struct result *key = result_new("table", "the bank's key");
    result_attach(key, "table", table, free_table, NULL);
    table_add_row(table);
    bool carried = false;
    for (struct coding **item = reading->item; item < reading->item + reading->items; item++) {
        table_put_text(table, (*item)->column->name, (*item)->key);
        carried |= (*item)->key_is_carried;
        if ((*item)->key_is_carried)
            add_setting(changes, *item, (*item)->key);
    }
    if (user_gave_key)
        add_words(request, "rekey", changes);
    else if (carried)
        request_set_source(request, "key", NULL, key, &(struct error){0});
    result_release(key);
}

static void follow_items(struct request *request, const struct reading *reading, bool user_recoded)
{
    g_autoptr(GStrvBuilder) roles = g_strv_builder_new(), recodes = g_strv_builder_new(),
                            reversed = g_strv_builder_new();
    for (struct coding **each = reading->item; each < reading->item + reading->items; each++) {
        const struct coding *item = *each;
        add_setting(roles, item, "item");
        g_auto(GStrv) stages = g_strsplit(item->recode && !user_recoded ? item->recode : "", "||", -1);
        for (char **stage = stages; *stage; stage++)
            add_setting(recodes, item, *stage);
        if (item->known.name && !item->known.keyed && item_codes_fall(&item->known))
            g_strv_builder_add(reversed, item->column->name);
    }
    add_words(request, "roles", roles);
    add_words(request, "recode", recodes);
    add_words(request, "reverse", reversed);
}

/* Gives a request the reading options by which a bank scored `data`. The bank's categories are left behind,
 * since only those that were used can be described or estimated. */
static void follow_bank(struct request *request, const struct result *data)
{
    static const char *const options[RULE_PARTS] = {[RULE_MISSING] = "missing",
                                                    [RULE_WRONG] = "wrong",
                                                    [RULE_VALID] = "valid",
                                                    [RULE_OMITTED] = "omitted",
                                                    [RULE_NOT_REACHED] = "not_reached"};
    const struct reading *reading = result_component(data, "reading");
    const struct request *given = result_component(data, "request");
    for (enum rule_part part = 0; part < RULE_PARTS; part++) {
        g_auto(GStrv) words = cell_alternatives(reading->rule.part[part] ?: "");
        if (options[part] && *words)
            request_set_words(request, options[part], (const char *const *)words, &(struct error){0});
    }
    if (reading->booklet)
        request_set(request, "booklet", reading->booklet->name, &(struct error){0});
    follow_key(request, reading,
               request_given(given, "key") || reading->key_rows || catalog_find(given->input.name ?: ""));
    follow_items(request, reading, request_given(given, "recode"));
}

static struct request *request_on_responses(const char *operation, const struct request *report)
{
    return subjob_request(operation_find(operation), report->input, report,
                          (const struct option *const[]){reading_options, NULL});
}

static struct result *describe_as_scored(const struct result *scores, const struct request *report)
{
    const struct reading *reading = result_component(scores, "reading");
    g_autofree const char **items = g_new0(const char *, reading->items + 1);
    for (size_t i = 0; i < reading->items; i++)
        items[i] = reading->item[i]->column->name;
    struct request *request = request_on_responses("describe", report);
    request_set_words(request, "items", items, &(struct error){0});
    follow_bank(request, scores);
    return run_and_free(request, &(struct error){0});
}

struct result *sitting_score(const struct request *report, struct result **description, struct error *error)
{
    struct request *request = request_on_responses("score", report);
    request_pass_on(request, report, "bank", error);
    struct result *scores = run_and_free(request, error);
    *description = scores ? describe_as_scored(scores, report) : NULL;
    return scores;
}

struct result *sitting_read(const struct request *report, const struct result *bank, struct error *error)
{
    struct request *scoring = request_on_responses("score", report), *plain = request_copy(report);
    /* Answers that the bank cannot score are read as they are, and the link then names what differs. */
    struct result *scored =
        request_answers(scoring, result_component(bank, "bank"), false, &(struct error){0});
    if (scored)
        follow_bank(plain, scored);
    struct result *data = request_read(plain, error);
    result_release(scored);
    request_free(plain);
    request_free(scoring);
    return data;
}

/* The name of a type for many categories covers binary items too, and 3pl covers longer ones. */
const char *sitting_model(const struct result *source)
{
    const struct bank *bank = result_component(source, "bank");
    const struct item_type *type = bank->item->type;
    for (const struct bank_item *item = bank->item; item < bank->item + bank->items && !type->guessing;
         item++)
        if (item->type->guessing || item->shape.categories > 2)
            type = item->type;
    return type->name;
}

static struct result *run_with(const char *operation, struct result *input, const char *option,
                               struct result *other, struct error *error)
{
    struct request *request = request_new(operation_find(operation));
    request_set_input(request, NULL, input);
    request_set_source(request, option, NULL, other, error);
    return run_and_free(request, error);
}

bool sitting_link(GArray *chapters, struct result *data, struct result *fit, struct result *bank,
                  struct error *error)
{
    struct result *link = run_with("link", fit, "to", bank, error);
    struct result *scores = link ? run_with("score", data, "bank", link, error) : NULL;
    if (scores) {
        sources_add(chapters, NULL, scores);
        sources_add(chapters, NULL, link);
    }
    result_release(link);
    result_release(scores);
    return scores;
}

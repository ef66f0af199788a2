#include "cat/keeping.h"

bool cat_exposure_keep(struct keep keep, struct cat_design *design, size_t *rounds)
{
    if (!keep_count(keep, "rounds tuned", rounds, cat_exposure_rounds(design)) || *rounds == 0)
        return keep_is_sound(keep);
    if (keep_restores(keep))
        design->acceptance = ARENA_NEW(&design->arena, double, design->bank->items);
    return keep_finite(keep, "acceptance", design->acceptance, design->bank->items);
}

/* Also counts how often each item was given. */
static bool check_answers(struct keep keep, struct cat_run *run)
{
    const struct bank *bank = run->design->bank;
    g_autofree size_t *last_given = g_new0(size_t, bank->items);
    for (size_t n = 0; n < run->done; n++) {
        const struct cat_record *record = &run->record[n];
        if (!keep_require(keep, record->length <= cat_design_length(run->design), "length") ||
            !keep_require(keep, record->stop < CAT_STOPS, "stop"))
            return false;
        for (const struct cat_response *at = record->response; at < record->response + record->length; at++) {
            if (at->item >= bank->items || at->score >= bank->item[at->item].shape.categories ||
                last_given[at->item] == n + 1)
                return keep_require(keep, false, "items");
            last_given[at->item] = n + 1;
            run->given[at->item]++;
        }
    }
    return true;
}

bool cat_run_keep(struct keep keep, struct cat_run *run)
{
    size_t length = cat_design_length(run->design), traits = run->design->bank->traits;
    keep_count(keep, "people", &run->done, run->people.count);
    keep_require(keep, run->done > 0, "people");
    KEEP_EACH(keep, "length", FIELD_U64, run->record, length, run->done);
    KEEP_EACH(keep, "stop", FIELD_U32, run->record, stop, run->done);
    KEEP_EACH_FLAG(keep, "stand in", run->record, stand_in, run->done);
    /* Everyone's answers lie in one array, and so do their estimates. */
    KEEP_EACH(keep, "items", FIELD_U32, run->record->response, item, run->done * length);
    KEEP_EACH(keep, "scores", FIELD_U8, run->record->response, score, run->done * length);
    keep_numbers(keep, "estimates", run->record->theta, run->done * 3 * traits);
    keep_numbers(keep, "squares", run->squares, (length + 1) * 2 * traits);
    return keep_is_sound(keep) && (!keep_restores(keep) || check_answers(keep, run));
}

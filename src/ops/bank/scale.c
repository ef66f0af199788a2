#include "ops/bank/scale.h"

#include "base/text.h"
#include "data/cell.h"
#include "ops/bank/rows.h"

#include <string.h>

const struct option scale_options[] = {
    {"scale", OPTION_LIST, .advanced = true,
     .help = "A reporting scale: 500,100 adds the column scaled, which is 500 + 100 theta, and "
             "likewise for plausible values."},
    {"scale_mean_sd", OPTION_LIST, .advanced = true,
     .help = "A reporting scale on which the bank's population has this mean and SD, as in 500,100."},
    {"scale_points", OPTION_LIST, .advanced = true,
     .help = "A reporting scale through two points THETA=SCORE, as in -0.4=200,1.5=300."},
    {"scale_round", OPTION_NUMBER, .most = 1e6, .advanced = true,
     .help = "Rounds scaled scores to a multiple of this; 0 for none."},
    {"scale_range", OPTION_LIST, .advanced = true,
     .help = "The lowest and the highest scaled score, as in 200,800."},
    {0},
};

const struct option cut_options[] = {
    {"cuts", OPTION_LIST,
     .help = "Cut scores, rising: on the reporting scale if there is one, and else in theta."},
    {"levels", OPTION_LIST, .advanced = true,
     .help = "Names for the levels, lowest first: one more than there are cuts."},
    {0},
};

static const struct reporting_scale NO_SCALE = {.slope = 1, .low = -INFINITY, .high = INFINITY};
static const double LARGEST = 1e9;

static const char *scale_fault(const struct reporting_scale *scale)
{
    if (!(fabs(scale->intercept) + fabs(scale->slope) < LARGEST) || scale->slope == 0)
        return "a scale needs an intercept, and a slope other than 0";
    if (!(scale->step == 0 || (scale->step >= 1e-9 && scale->step < LARGEST)))
        return "scale_round must be 0 or more";
    if (!(scale->low < scale->high))
        return "the lowest scaled score must lie below the highest";
    if (!scale->set && (scale->step > 0 || isfinite(scale->low) || isfinite(scale->high)))
        return "rounding and a range need a scale, from scale, scale_mean_sd or scale_points";
    if (scale->cuts && scale->slope < 0)
        return "cut scores need a scale that rises with theta";
    for (size_t c = 0; c < scale->cuts; c++)
        if (!(scale->cut[c] > (c ? scale->cut[c - 1] : scale->low) && scale->cut[c] <= scale->high &&
              fabs(scale->cut[c]) < LARGEST))
            return "cut scores must be numbers that rise, above the lowest scaled score and up to the "
                   "highest";
    return NULL;
}

/* `names` is empty, or has one for each level. */
static bool name_levels(struct reporting_scale *scale, const char *const *names, struct arena *arena)
{
    if (*names && (g_strv_length((char **)names) != scale->cuts + 1 || !scale->cuts))
        return false;
    for (size_t level = 0; level <= scale->cuts; level++)
        scale->level[level] = *names ? g_strdelimit(arena_printf(arena, "%s", names[level]), "|", '/')
                              : scale->cuts == 1 ? (const char *[]){"fail", "pass"}[level]
                                                 : arena_printf(arena, "level %zu", level + 1);
    return true;
}

/* Such a column may be written once, or on every row. */
static const char *kept_text(const struct bank *bank, const char *name, bool *varies)
{
    const struct sheet_column *column = bank_column(bank, name);
    const struct value *kept = NULL;
    for (size_t i = 0; column && i < bank->items; i++) {
        const struct value *value = sheet_value(column, i);
        *varies |= kept && !value->blank && !cell_same(kept, value);
        kept = value->blank ? kept : value;
    }
    return kept ? bank_cell_text(kept->text) : NULL;
}

static double kept_number(const struct bank *bank, const char *name, double otherwise, bool *varies)
{
    const char *text = kept_text(bank, name, varies);
    return text ? cell_parse(text).number : otherwise;
}

bool bank_scale(const struct bank *bank, struct reporting_scale *scale, struct arena *arena,
                struct error *error)
{
    bool varies = false,
         set = kept_text(bank, "scale_slope", &varies) || kept_text(bank, "scale_intercept", &varies);
    *scale = (struct reporting_scale){set,
                                      kept_number(bank, "scale_intercept", set ? NAN : 0, &varies),
                                      kept_number(bank, "scale_slope", set ? NAN : 1, &varies),
                                      kept_number(bank, "scale_round", 0, &varies),
                                      kept_number(bank, "scale_min", -INFINITY, &varies),
                                      .high = kept_number(bank, "scale_max", INFINITY, &varies)};
    g_auto(GStrv) cuts = g_strsplit(kept_text(bank, "cut_scores", &varies) ?: "", "|", MAX_CUTS);
    g_auto(GStrv) levels = g_strsplit(kept_text(bank, "cut_levels", &varies) ?: "", "|", -1);
    for (; cuts[scale->cuts]; scale->cuts++)
        scale->cut[scale->cuts] = cell_parse(g_strstrip(cuts[scale->cuts])).number;
    const char *fault = varies ? "they differ between rows, and a bank has one scale"
                        : name_levels(scale, (const char *const *)levels, arena)
                            ? scale_fault(scale)
                            : "cut_levels needs one name more than cut_scores has numbers";
    return !fault || fail(error, "%s, the columns scale_... and cut_...: %s.", bank->name, fault);
}

static bool read_pair(const struct request *request, const char *option, const char *meaning, double pair[2],
                      struct error *error)
{
    size_t given;
    return request_numbers(request, option, 2, pair, &given, error) &&
           (given == 2 || fail_usage(error, "%s takes two numbers: %s.", option, meaning));
}

static bool read_points(const char *const *words, double line[2], struct error *error)
{
    double theta[2], score[2];
    bool sound = g_strv_length((char **)words) == 2;
    for (size_t p = 0; sound && p < 2; p++) {
        g_auto(GStrv) parts = g_strsplit(words[p], "=", 2);
        sound = g_strv_length(parts) == 2 && text_to_number(parts[0], &theta[p]) &&
                text_to_number(parts[1], &score[p]);
    }
    if (!sound || theta[0] == theta[1])
        return fail_usage(error,
                          "scale_points takes two abilities, each with its score, as in -0.4=200,1.5=300.");
    line[1] = (score[1] - score[0]) / (theta[1] - theta[0]);
    line[0] = score[0] - line[1] * theta[0];
    return true;
}

static bool read_line(const struct request *request, const struct bank *bank, struct reporting_scale *scale,
                      struct error *error)
{
    bool plain = request_text(request, "scale"), moments = request_text(request, "scale_mean_sd"),
         points = request_text(request, "scale_points");
    double line[2] = {0, 1};
    if (plain + moments + points != 1)
        return !(plain || moments) ||
               fail_usage(error, "Give only one of scale, scale_mean_sd and scale_points.");
    if (!(plain ? read_pair(request, "scale", "what 0 is reported as, and what a logit adds, as in 500,100",
                            line, error)
          : moments ? read_pair(request, "scale_mean_sd", "the mean and the SD, as in 500,100", line, error)
                    : read_points(request_words(request, "scale_points"), line, error)))
        return false;
    *scale = NO_SCALE;
    scale->set = true;
    scale->slope = line[1] / (moments ? population_sd(&bank->population, 0) : 1);
    scale->intercept = line[0] - (moments ? scale->slope * *bank->population.mean : 0);
    return true;
}

static bool read_cuts(const struct request *request, struct reporting_scale *scale, struct arena *arena,
                      struct error *error)
{
    if (!operation_has_option(request->operation, "cuts")) {
        scale->cuts = 0;
        return true;
    }
    if (!request_given(request, "cuts") && !request_given(request, "levels"))
        return true;
    if (request_given(request, "cuts") &&
        !request_numbers(request, "cuts", MAX_CUTS, scale->cut, &scale->cuts, error))
        return false;
    return name_levels(scale, request_words(request, "levels"), arena) ||
           fail_usage(error, "levels needs cuts, and one name more than there are of those: %zu.",
                      scale->cuts + 1);
}

bool request_scale(const struct request *request, const struct bank *bank, struct reporting_scale *scale,
                   struct arena *arena, struct error *error)
{
    if (!bank_scale(bank, scale, arena, error) || !read_line(request, bank, scale, error) ||
        !read_cuts(request, scale, arena, error))
        return false;
    double range[2] = {scale->low, scale->high};
    if (request_given(request, "scale_range") &&
        !read_pair(request, "scale_range", "the lowest and the highest score", range, error))
        return false;
    scale->low = range[0];
    scale->high = range[1];
    if (request_given(request, "scale_round"))
        scale->step = request_number(request, "scale_round");
    return !scale_fault(scale) || fail_usage(error, "The scale cannot be used: %s.", scale_fault(scale));
}

void rows_set_scale(struct table *rows, const struct reporting_scale *scale)
{
    for (size_t row = 0; row < rows->rows; row++) {
        rows_set_number(rows, "scale_intercept", row, scale->set ? scale->intercept : NAN);
        rows_set_number(rows, "scale_slope", row, scale->set ? scale->slope : NAN);
        rows_set_number(rows, "scale_round", row, scale->step > 0 ? scale->step : NAN);
        rows_set_number(rows, "scale_min", row, isfinite(scale->low) ? scale->low : NAN);
        rows_set_number(rows, "scale_max", row, isfinite(scale->high) ? scale->high : NAN);
        rows_set_text(rows, "cut_scores", row, NULL);
        rows_set_text(rows, "cut_levels", row, scale->cuts ? *scale->level : NULL);
        for (size_t c = 0; c < scale->cuts; c++) {
            char cut[CELL_NUMBER_SIZE];
            cell_spell(scale->cut[c], cut);
            rows_append(rows, "cut_scores", row, cut);
            rows_append(rows, "cut_levels", row, scale->level[c + 1]);
        }
    }
}

/* A pass mark in raw points is the usual cause. */
static void note_far_cut(struct result *result, const struct reporting_scale *scale)
{
    static const double FAR_THETA = 8;
    for (size_t c = 0; c < scale->cuts; c++)
        if (fabs(scale_cut_theta(scale, c)) > FAR_THETA) {
            result_note(result,
                        "The cut %g lies at theta %.1f, beyond nearly everyone. Cuts are in %s; for a raw "
                        "score, look it up in the table conversion.",
                        scale->cut[c], scale_cut_theta(scale, c), scale->set ? "scaled units" : "theta");
            return;
        }
}

void result_note_scale(struct result *result, const struct reporting_scale *scale)
{
    note_far_cut(result, scale);
    if (!scale->set)
        return;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Scaled scores are %g %c %g theta", scale->intercept, scale->slope < 0 ? '-' : '+',
                    fabs(scale->slope));
    if (scale->step > 0)
        g_string_append_printf(text, ", rounded to the nearest %g", scale->step);
    if (isfinite(scale->low))
        g_string_append_printf(text, ", at least %g", scale->low);
    if (isfinite(scale->high))
        g_string_append_printf(text, ", at most %g", scale->high);
    result_note(result, "%s.", text->str);
}

enum column_kind scale_column_kind(const struct reporting_scale *scale)
{
    bool whole = scale->step >= 1 && scale->step == floor(scale->step) && scale->low == floor(scale->low) &&
                 scale->high == floor(scale->high);
    return whole ? COLUMN_INTEGER : COLUMN_NUMBER;
}

void table_put_scaled(struct table *table, const struct reporting_scale *scale, struct ability ability)
{
    if (scale->set) {
        table_column(table, "scaled", scale_column_kind(scale))->numbers[table->rows - 1] =
            scale_report(scale, ability_value(ability));
        table_put_number(table, "se_scaled", fabs(scale->slope) * ability.se);
    }
    if (scale->cuts)
        table_put_text(table, "level", scale->level[scale_level(scale, ability_value(ability))]);
}

/* The textbook's pictures of a test: its progress, the rivals' information, and the bank's. */
#include "panes/cat/parts.h"
#include "screen/plot_view.h"

#include <string.h>

enum { CURVE_POINTS = 121, AXIS_STEP = 5 };

static struct area show(const struct classroom *room, struct plot *plot, struct area inside)
{
    plot->caution = classroom_bank(room)->caution;
    plot->terse = true;
    frame_title(inside, ROLE_HEADING, "%s", plot->title);
    struct area data = plot_view_draw(plot, inside);
    plot_view_draw_keys(plot, inside);
    plot_free(plot);
    return data;
}

/* The step that a debrief is at, or NO_ITEM. */
static size_t debriefed_step(const struct classroom *room)
{
    size_t step;
    return room->view == CAT_VIEW_DEBRIEF && table_view_chosen(&room->debrief.view, &step) ? step : NO_ITEM;
}

static double target_of(const struct cat_design *design, size_t trait)
{
    return design->target_se ? design->target_se[trait] : INFINITY;
}

static void add_band(struct plot *plot, const struct cat_test *test, size_t trait)
{
    struct series band = plot_add(plot, SERIES_BAND, "±SE", 2 * (test->count + 1));
    struct series line = plot_add_companion(plot, SERIES_LINE, test->count + 1);
    for (size_t step = 0; step <= test->count; step++) {
        const double *after = cat_test_after(test, step);
        double se = after[test->design->bank->traits + trait];
        line.x[step] = band.x[2 * step] = band.x[2 * step + 1] = (double)step;
        line.y[step] = after[trait];
        band.y[2 * step] = after[trait] - se;
        band.y[2 * step + 1] = after[trait] + se;
    }
}

/* The test stops once the band fits between these two lines. In glyphs they would hide it, so there they are
 * level. */
static void add_target(struct plot *plot, const struct cat_test *test, size_t trait, bool fine)
{
    for (int side = -1; side <= 1 && !fine; side += 2)
        plot_mark(plot, (struct mark){ALONG_Y, test->theta[trait] + side * target_of(test->design, trait),
                                      .after = side > 0 ? "target" : NULL});
    for (int side = -1; side <= 1 && fine; side += 2) {
        struct series line = plot_add(plot, SERIES_LINE, side < 0 ? "target" : NULL, test->count + 1);
        plot_use_pen(plot, PEN_TARGET);
        for (size_t step = 0; step <= test->count; step++) {
            line.x[step] = (double)step;
            line.y[step] = cat_test_after(test, step)[trait] + side * target_of(test->design, trait);
        }
    }
}

static void add_answers(struct plot *plot, const struct cat_test *test, size_t trait, bool right)
{
    struct series marks = plot_add(plot, SERIES_MARKERS, right ? "right" : "wrong", test->count);
    plot_use_pen(plot, right ? PEN_RIGHT : PEN_WRONG);
    for (size_t step = 0; step < test->count; step++) {
        marks.x[step] = (double)step + 1;
        marks.y[step] = (test->answer[step].score > 0) == right ? cat_test_after(test, step + 1)[trait] : NAN;
    }
}

static void click_step(void *state, size_t last, double across)
{
    struct classroom *room = state;
    size_t answers = CLAMP((size_t)lround(across * (double)last), 1, room->cat_session->test->count);
    table_view_choose(&room->debrief.view, answers - 1);
    workbench_focus(room->workbench, CAT_DEBRIEF);
}

void pictures_draw_progress(void *state, struct area inside)
{
    struct classroom *room = state;
    const struct cat_test *test = room->cat_session->test;
    const struct cat_design *design = test->design;
    size_t trait = room->across;
    if (test->count == 0 && inside.grid->take_plot)
        return;
    struct plot *plot = plot_new();
    add_band(plot, test, trait);
    if (isfinite(target_of(design, trait)))
        add_target(plot, test, trait, inside.grid->pixels || inside.grid->take_plot);
    add_answers(plot, test, trait, true);
    add_answers(plot, test, trait, false);
    double truth = classroom_shows_truth(room) ? room->cat_session->truth[trait] : NAN;
    double cut = trait == design->main_trait ? design->cut : NAN, mean = design->prior.mean[trait];
    double reach = 1.5 * population_sd(&design->prior, trait);
    struct range seen = plot_range(plot, ALONG_Y);
    struct range range = range_of(
        (double[]){seen.low, seen.high, mean - reach, mean + reach, truth - 0.2, truth + 0.2, cut}, 7);
    size_t end = cat_test_stop(test)
                     ? test->count
                     : MIN(cat_design_length(design), AXIS_STEP * MAX(test->count / AXIS_STEP + 1, 2));
    plot->axis[ALONG_X] = (struct axis){"items answered", .range = {0, (double)end}};
    plot->axis[ALONG_Y] = (struct axis){"ability", .range = range};
    plot_mark(plot, (struct mark){ALONG_Y, truth, .after = "truth"});
    plot_mark(plot, (struct mark){ALONG_Y, cut, .after = "cut"});
    if (debriefed_step(room) != NO_ITEM)
        plot_mark(plot, (struct mark){ALONG_X, (double)debriefed_step(room) + 1, .cursor = true});
    plot_title(plot, "%s after each item",
               design->bank->traits > 1 ? design->bank->trait[trait] : "Estimate");
    struct area data = show(room, plot, inside);
    if (room->view == CAT_VIEW_DEBRIEF)
        grid_add_target((struct target){data, .click = click_step, room, end});
}

static double information_at(const struct bank_item *item, double theta)
{
    return *item->slope * *item->slope * bank_information(item, *item->slope * theta);
}

static struct series add_curve(struct plot *plot, enum series_kind kind, const char *label,
                               struct range range, size_t points)
{
    struct series curve = plot_add(plot, kind, label, points);
    for (size_t i = 0; i < points; i++)
        curve.x[i] = range.low + (double)i / (double)(points - 1) * (range.high - range.low);
    return curve;
}

static void add_information(struct series curve, const struct bank_item *item)
{
    for (size_t i = 0; i < curve.count; i++)
        curve.y[i] += information_at(item, curve.x[i]);
}

static void set_information_axes(struct plot *plot, struct range range, double theta)
{
    plot->axis[ALONG_X] = (struct axis){"ability", .range = range};
    plot->axis[ALONG_Y] = (struct axis){"information", .range = {0, NAN}};
    plot_mark(plot, (struct mark){ALONG_X, .at = theta});
}

struct rivals rivals_of(const struct cat_test *test, const struct cat_choice *choice, size_t chosen)
{
    struct rivals rivals = {MIN(choice->count, RIVALS), .chosen = MIN(chosen, RIVALS), *test->theta};
    for (size_t place = 0; place < rivals.count; place++)
        rivals.item[place] = choice->candidate[place].item;
    if (chosen >= RIVALS)
        rivals.item[rivals.count++] = choice->candidate[chosen].item;
    return rivals;
}

void pictures_draw_rivals(void *state, struct area inside)
{
    const struct classroom *room = state;
    size_t step = debriefed_step(room);
    struct rivals rivals =
        step != NO_ITEM ? room->debrief.rivals[step]
                        : rivals_of(room->cat_session->test, &room->cat_session->choice, room->cursor.at);
    if (rivals.count == 0) {
        area_print(inside, 0, 0, ROLE_FAINT, "Nothing more will be asked.");
        return;
    }
    struct plot *plot = plot_new();
    struct range range = belief_range(room, 0);
    for (size_t r = 0; r < rivals.count; r++) {
        /* The chosen one comes first, so that its key always fits. */
        size_t place = r == 0 ? rivals.chosen : r - (r <= rivals.chosen);
        const struct bank_item *item = &classroom_bank(room)->item[rivals.item[place]];
        add_information(add_curve(plot, r == 0 && inside.grid->pixels ? SERIES_AREA : SERIES_LINE, item->name,
                                  range, CURVE_POINTS),
                        item);
        plot_use_pen(plot, place);
    }
    set_information_axes(plot, range, rivals.theta);
    plot_title(plot, "The rivals' information");
    show(room, plot, inside);
}

/* Its range never moves, so the sum over a large bank is made once. */
void pictures_draw_bank(void *state, struct area inside)
{
    struct classroom *room = state;
    const struct cat_test *test = room->cat_session->test;
    const struct bank *bank = classroom_bank(room);
    double mean = *test->design->prior.mean, reach = 4 * population_sd(&test->design->prior, 0);
    struct range range = {mean - reach, mean + reach};
    struct plot *plot = plot_new();
    struct series all = add_curve(plot, SERIES_LINE, "bank", range, BANK_POINTS);
    for (size_t i = 0; !room->knows_bank_information && i < bank->items; i++)
        add_information(all, &bank->item[i]);
    if (!room->knows_bank_information)
        memcpy(room->bank_information, all.y, sizeof room->bank_information);
    room->knows_bank_information = true;
    memcpy(all.y, room->bank_information, sizeof room->bank_information);
    struct series asked = add_curve(plot, SERIES_LINE, "items asked", range, CURVE_POINTS);
    for (size_t step = 0; step < test->count; step++)
        add_information(asked, test->answer[step].item);
    set_information_axes(plot, range, *test->theta);
    /* A Bayesian estimate has the prior's precision to start from. */
    double needed = pow(target_of(test->design, 0), -2) -
                    (method_is_bayesian(test->design->method) ? 1 / *test->design->prior.covariance : 0);
    if (needed > 0)
        plot_mark(plot, (struct mark){ALONG_Y, needed, .after = "target"});
    plot_title(plot, "The bank's information");
    show(room, plot, inside);
}

#include "model/quadrature.h"

#include "base/vector.h"
#include "model/cross/cross.h"
#include "model/joint_prior.h"
#include "model/link.h"
#include "model/multilevel.h"
#include "model/regression.h"

#include <math.h>
#include <string.h>

enum { PROBES = 24, FEWEST_NODES = 9, MAX_NODES = 640, MAX_BIFACTOR_NODES = 96, MAX_KNOTS = 50000 };

/* What one level adds to the reach, in standard deviations, and multiplies the spacing by. */
static const double LEVEL_REACH = 0.5, LEVEL_SPACING = 0.8;

double node_weight(const struct nodes *axis, size_t q)
{
    return axis->step * exp(-pow(node_at(axis, q), 2) / 2) / sqrt(2 * M_PI);
}

static struct nodes lay_nodes(struct axis_demand demand, double step)
{
    double range = demand.high - demand.low, wanted = ceil(range / step - 1e-9) + !demand.midpoints;
    size_t count = (size_t)fmin(fmax(wanted, FEWEST_NODES), (double)demand.most);
    count = (count + demand.multiple - 1) / demand.multiple * demand.multiple;
    step = range / (double)(count - !demand.midpoints);
    return (struct nodes){count, demand.low + demand.midpoints * step / 2, step};
}

struct nodes quadrature_axis(struct axis_demand demand, struct sharpness sharpness)
{
    /* A steep item is a step that the grid must resolve, however little it says overall. */
    return lay_nodes(demand, demand.spacing * fmin(1 / sqrt(sharpness.precision), 1.2 / sharpness.steepest));
}

struct nodes quadrature_next_level(const struct nodes *axis)
{
    struct axis_demand demand = {axis->low - LEVEL_REACH, node_at(axis, axis->count - 1) + LEVEL_REACH,
                                 .most = 2 * MAX_NODES, .multiple = GRID_MULTIPLE};
    return lay_nodes(demand, LEVEL_SPACING * axis->step);
}

/* The most that one person's answers to a trait's own items can say about it, and about its parent in a
 * bifactor model. */
struct peak {
    double own, parent, cross;
    double steepest;
};

/* Three spreads either side of the centre; or for a trait so wide that the probes would step over the items,
 * the part of that which is nearest to them. */
static struct extent where_to_probe(const struct layout *layout, const double *cells, size_t trait,
                                    struct extent extent)
{
    const struct item_sums *items = &layout->node[trait].own;
    double location = 0, slopes = 1e-9;
    for (size_t j = 0; j < items->items; j++) {
        const struct model_item *item = &layout->model->item[items->item[j]];
        double slope = cells[slope_slot(item, 0)];
        location -= slope * CLAMP(cells[intercept_slot(item, (item->categories - 2) / 2)], -8, 8);
        slopes += slope * slope;
    }
    double half = fmin(3 * extent.spread, 6), slack = 3 * extent.spread - half;
    return (struct extent){CLAMP(location / slopes, extent.centre - slack, extent.centre + slack), half};
}

static struct peak peak_information(const struct layout *layout, const double *cells, size_t trait,
                                    struct extent extent)
{
    const struct model *model = layout->model;
    const struct item_sums *items = &layout->node[trait].own;
    struct peak at[PROBES] = {{0}}, peak = {0};
    struct extent window = where_to_probe(layout, cells, trait, extent);
    for (size_t j = 0; j < items->items; j++) {
        const struct model_item *item = &model->item[items->item[j]];
        double general = cells[slope_slot(item, 0)], own = item_slope_on(item, cells, trait);
        double predictor[PROBES], information[PROBES];
        for (int q = 0; q < PROBES; q++)
            predictor[q] = general * (window.centre + window.spread * (2 * q / (PROBES - 1.0) - 1));
        item_information(item->type, item_shape(item, cells), predictor, PROBES, information);
        double answered = (double)layout->max_answers[trait] / (double)items->items;
        for (int q = 0; q < PROBES; q++) {
            at[q].own += answered * information[q] * own * own;
            at[q].cross += answered * information[q] * own * general;
            at[q].parent += answered * information[q] * general * general;
        }
        peak.steepest = fmax(peak.steepest, fabs(own));
    }
    for (int q = 0; q < PROBES; q++)
        if (at[q].own + at[q].parent > peak.own + peak.parent)
            peak = (struct peak){at[q].own, at[q].parent, at[q].cross, peak.steepest};
    return peak;
}

static struct axis_demand trait_demand(const struct model *model, size_t trait, double low, double high)
{
    bool bifactor = model->structure == STRUCTURE_BIFACTOR;
    return (struct axis_demand){
        low, high,
        .most = bifactor || (model->interactions && trait < model->roots) ? MAX_BIFACTOR_NODES : MAX_NODES,
        .multiple = !bifactor || trait == 0 ? GRID_MULTIPLE : 1};
}

static struct nodes make_axis(const struct model *model, size_t trait, double low, double high, double step)
{
    return lay_nodes(trait_demand(model, trait, low, high), step);
}

struct demand {
    double reach;   /* in standard deviations */
    double spacing; /* in posterior standard deviations */
    int level;
};

static struct nodes intercept_axis(double reach, double step)
{
    return lay_nodes((struct axis_demand){-reach, reach, .most = MAX_INTERCEPT_KNOTS, .multiple = 4}, step);
}

/* The knots follow one person's likelihood, as blurred by the variance within a cluster. Both that and the
 * variance between are given. The reach allows for one outlying cluster among a few dozen. */
static struct nodes plan_intercept(double between, double blurred, int level)
{
    double step = fmin(0.5 * sqrt(blurred / (between + 1e-9)), 1.2);
    return intercept_axis(6 + LEVEL_REACH * level, step * pow(LEVEL_SPACING, level));
}

/* How far a lower trait goes where it and its parent are together within reach. A curved link skews it. */
static void widen_for_link(const double *trait, struct extent parent, struct extent own, double reach,
                           double *low, double *high)
{
    for (int q = 0; q <= PROBES; q++) {
        double angle = M_PI * q / PROBES, across = reach * sin(angle) * sqrt(trait[SLOT_VARIANCE]);
        double mean = link_mean(trait, parent.centre + parent.spread * reach * cos(angle)) - own.centre;
        *low = fmin(*low, (mean - across) / own.spread);
        *high = fmax(*high, (mean + across) / own.spread);
    }
}

/* Outside a tree, what the other traits' answers say of each narrows its prior. */
static void plan_roots(struct quadrature *grid, const struct layout *layout, size_t class,
                       const double *cells, struct demand demand)
{
    const struct model *model = layout->model;
    size_t traits = model->traits;
    SCRATCH(scratch);
    struct trait_normal normal = trait_normal_new(model, &scratch);
    double *covariance = normal.covariance;
    double column[MAX_TRAITS], steepest[MAX_TRAITS];
    struct extent extent[MAX_TRAITS];
    link_extents(model, cells, extent);
    trait_normal_find(model, class, cells, normal);
    for (size_t t = 0; t < traits; t++) {
        struct peak peak = peak_information(layout, cells, t, extent[t]);
        steepest[t] = peak.steepest;
        memcpy(column, covariance + t * traits, traits * sizeof *column);
        for (size_t u = 0; u < traits; u++)
            vector_add(covariance + u * traits, -column[u] * peak.own / (1 + column[t] * peak.own), column,
                       traits);
    }
    for (size_t t = 0; t < traits; t++) {
        struct axis_demand axis = {-demand.reach, demand.reach, demand.spacing, MAX_NODES,
                                   .multiple = GRID_MULTIPLE};
        double spread = extent[t].spread;
        grid->axis[t] = quadrature_axis(
            axis,
            (struct sharpness){spread * spread / fmax(covariance[t * (traits + 1)], 1e-6 * spread * spread),
                               steepest[t] * spread});
    }
}

/* A link narrower than the grid interpolates, and then only the answers set the spacing. */
static double linked_precision(double own, double variance, double spread)
{
    return fmin(own + 1 / variance, (own + 1 / (spread * spread)) / (0.45 * 0.45));
}

/* With an interaction: widens a lower trait's axis for what the roots do at their reach, and adds what its
 * answers say of them, where they lie 1.5 spreads out. */
static void go_round_plane(const struct model *model, const double *cells, const struct extent *extent,
                           size_t t, double own, struct axis_demand *axis, double *information)
{
    const struct trait *trait = &model->trait[t];
    const double *slots = cells + trait_slot(t), reach = axis->high;
    double turn = acos(CLAMP(cells[pair_slot(model, 0, 1)], -1, 1)), steepest[MAX_PARENTS] = {0};
    for (int q = 0; q < PROBES; q++) {
        double angle = 2 * M_PI * q / PROBES, far[2], near[2], slope[MAX_PARENTS];
        for (int root = 0; root < 2; root++) {
            double way = extent[root].spread * cos(angle - root * turn);
            far[root] = extent[root].centre + 0.9 * reach * way;
            near[root] = extent[root].centre + 1.5 * way;
        }
        double mean = link_at(trait, slots, far, slope) - extent[t].centre,
               across = 0.44 * reach * sqrt(slots[SLOT_VARIANCE]);
        axis->low = fmin(axis->low, (mean - across) / extent[t].spread);
        axis->high = fmax(axis->high, (mean + across) / extent[t].spread);
        link_at(trait, slots, near, slope);
        for (size_t r = 0; r < trait_parents(trait); r++)
            steepest[r] = fmax(steepest[r], fabs(slope[r]));
    }
    for (size_t r = 0; r < trait_parents(trait); r++)
        information[trait_parent(trait, r)] += steepest[r] * steepest[r] / (slots[SLOT_VARIANCE] + 1 / own);
}

static void plan_plane(struct quadrature *grid, const struct layout *layout, const double *cells,
                       struct demand demand)
{
    const struct model *model = layout->model;
    struct extent extent[MAX_TRAITS];
    double information[MAX_TRAITS] = {0}, shared = fmin(pow(cells[pair_slot(model, 0, 1)], 2), 1);
    link_extents(model, cells, extent);
    for (size_t t = model->traits; t-- > 0;) {
        struct peak peak = peak_information(layout, cells, t, extent[t]);
        struct axis_demand axis = trait_demand(model, t, -demand.reach, demand.reach);
        double own = information[t] + peak.own + 1e-9, spread = extent[t].spread,
               variance = cells[trait_slot(t) + SLOT_VARIANCE] * (t == 1 ? 1 - shared : 1);
        axis.spacing = demand.spacing;
        if (t == 1)
            information[0] += shared * pow(spread / extent->spread, 2) / (variance + 1 / own);
        else if (t > 1)
            go_round_plane(model, cells, extent, t, own, &axis, information);
        grid->axis[t] = quadrature_axis(
            axis, (struct sharpness){linked_precision(own, variance, spread) * spread * spread,
                                     peak.steepest * spread});
    }
}

static void plan_class(struct quadrature *grid, const struct layout *layout, size_t class,
                       const double *cells, struct demand demand)
{
    const struct model *model = layout->model;
    struct regression_reach given = {0, 1};
    double usual = demand.reach;
    for (size_t t = 0; t < model->roots; t++) {
        given = regression_reach(model, class, t, cells);
        demand.reach = fmax(demand.reach, given.furthest + (usual - 1) * given.residual);
    }
    grid->points = model_is_crossed(model) ? cross_plan(model, cells, demand.level) : 0;
    if (model->interactions) {
        plan_plane(grid, layout, cells, demand);
        return;
    }
    if (!model_is_tree(model)) {
        plan_roots(grid, layout, class, cells, demand);
        return;
    }
    struct extent extent[MAX_TRAITS];
    double information[MAX_TRAITS] = {0};
    link_extents(model, cells, extent);
    for (size_t t = model->traits; t-- > 0;) {
        const double *trait = cells + trait_slot(t);
        int parent = model->trait[t].parent;
        bool specific = model->trait[t].specific;
        struct peak peak = peak_information(layout, cells, t, extent[specific ? 0 : t]);
        double own = information[t] + peak.own + 1e-9, variance = trait[SLOT_VARIANCE];
        double prior = t ? variance : variance * given.residual * given.residual;
        if (t == 0 && model_has_intercept(model)) {
            double between = prior * fmin(cells[icc_slot(model)], MAX_ICC);
            prior -= between;
            grid->intercept = plan_intercept(between, prior + fmin(1 / own, between), demand.level);
        }
        double precision = own + 1 / prior, spread = extent[t].spread;
        struct axis_demand axis = trait_demand(model, t, -demand.reach, demand.reach);
        axis.spacing = demand.spacing;
        if (specific) {
            information[0] += peak.parent - peak.cross * peak.cross / (peak.own + 1);
        } else if (t > 0) {
            struct extent above = extent[parent];
            double derivative = fmax(fabs(link_gradient(trait, above.centre - 1.5 * above.spread)),
                                     fabs(link_gradient(trait, above.centre + 1.5 * above.spread)));
            information[parent] += derivative * derivative / (variance + 1 / own);
            widen_for_link(trait, above, extent[t], demand.reach, &axis.low, &axis.high);
            precision = linked_precision(own, variance, spread);
        }
        grid->axis[t] =
            quadrature_axis(axis, (struct sharpness){precision * spread * spread, peak.steepest * spread});
    }
}

/* Cubic interpolation errs by the fourth power of the spacing, for each person. */
static size_t count_knots(const struct layout *layout, const double *cells, int level)
{
    double range = 0, spacing = 2.2 * pow(fmax(layout->people, 1), -0.25) * pow(0.75, level);
    for (size_t i = 0; i < layout->model->items; i++) {
        const struct model_item *item = &layout->model->item[i];
        range += fabs(cells[slope_slot(item, 0)]) * (item->categories - 1);
    }
    range *= sqrt(cells[trait_slot(0) + SLOT_VARIANCE]); /* as the slopes would be on a standard trait */
    return FEWEST_NODES + (size_t)fmin(range / spacing, MAX_KNOTS);
}

static bool same_nodes(const struct nodes *a, const struct nodes *b)
{
    return a->count == b->count && a->low == b->low && a->step == b->step;
}

bool quadrature_is_same(const struct quadrature *grid, const struct quadrature *other,
                        const struct model *model)
{
    bool same = grid->knots == other->knots && grid->points == other->points &&
                same_nodes(&grid->intercept, &other->intercept);
    for (size_t t = 0; t < model->traits; t++)
        same &= same_nodes(&grid->axis[t], &other->axis[t]);
    return same;
}

void quadrature_merge(struct quadrature *grid, const struct quadrature *other, const struct model *model)
{
    grid->knots = MAX(grid->knots, other->knots);
    if (model_has_intercept(model))
        grid->intercept = intercept_axis(fmax(-grid->intercept.low, -other->intercept.low),
                                         fmin(grid->intercept.step, other->intercept.step));
    grid->points = MAX(grid->points, other->points);
    for (size_t t = 0; t < model->traits; t++) {
        const struct nodes *a = &grid->axis[t], *b = &other->axis[t];
        grid->axis[t] =
            make_axis(model, t, fmin(a->low, b->low),
                      fmax(node_at(a, a->count - 1), node_at(b, b->count - 1)), fmin(a->step, b->step));
    }
}

void quadrature_plan(struct quadrature *grid, const struct layout *layout, const double *cells, int level)
{
    /* An even grid errs by about 2 exp(-2 pi^2 / spacing^2) on a normal posterior, and a tail beyond the
     * reach holds about exp(-reach^2 / 2); both are summed over the people. */
    double people = fmax(layout->people, 300);
    struct demand demand = {sqrt(2 * log(120 * people)) + LEVEL_REACH * level,
                            M_PI * sqrt(2 / log(20 * people)) * pow(LEVEL_SPACING, level), level};
    const struct model *model = layout->model;
    grid->intercept = (struct nodes){0};
    plan_class(grid, layout, 0, cells, demand);
    grid->knots = count_knots(layout, cells, level);
    for (size_t g = 1; g < model->classes; g++) {
        struct quadrature other = {.knots = 0};
        plan_class(&other, layout, g, cells + g * model->slots, demand);
        quadrature_merge(grid, &other, model);
    }
}

bool quadrature_follow(struct quadrature *grid, const struct layout *layout, const double *cells, int level)
{
    struct quadrature wanted;
    quadrature_plan(&wanted, layout, cells, level);
    bool coarse = wanted.intercept.step < 0.9 * grid->intercept.step || wanted.points > grid->points;
    for (size_t t = 0; !model_is_crossed(layout->model) && t < layout->model->traits; t++)
        coarse |= wanted.axis[t].step < 0.9 * grid->axis[t].step;
    if (coarse)
        quadrature_merge(grid, &wanted, layout->model);
    return coarse;
}

/* Leaves the finer grid in `finer`. */
static double error_at(const struct quadrature *grid, const struct layout *layout, const double *cells,
                       struct grid_check check, struct quadrature *finer)
{
    quadrature_plan(finer, layout, cells, check.level);
    return (check.loglik ? *check.loglik : likelihood_at(layout, grid, cells)) -
           likelihood_at(layout, finer, cells);
}

static bool holds(const struct quadrature *grid, const struct layout *layout, const double *cells,
                  struct grid_check check, struct quadrature *finer)
{
    double error = error_at(grid, layout, cells, check, finer);
    /* An error well within the tolerance spares the two passes at the mode. */
    if (check.mode && !(fabs(error) <= check.tolerance / 2))
        error -= error_at(grid, layout, check.mode, (struct grid_check){.level = check.level},
                          &(struct quadrature){0});
    return fabs(error) <= check.tolerance;
}

/* As much of `wanted` as lies within one level of `axis`. */
static struct nodes one_level_towards(const struct nodes *axis, const struct nodes *wanted)
{
    double low = fmax(wanted->low, axis->low - LEVEL_REACH),
           high = fmin(node_at(wanted, wanted->count - 1), node_at(axis, axis->count - 1) + LEVEL_REACH);
    size_t count = (size_t)((high - low) / fmax(wanted->step, LEVEL_SPACING * axis->step)) + 2;
    return (struct nodes){count, low, (high - low) / (double)(count - 1)};
}

bool quadrature_refine(struct quadrature *grid, const struct layout *layout, const double *cells,
                       struct grid_check check)
{
    struct quadrature finer;
    if (model_is_crossed(layout->model))
        check.tolerance = fmax(check.tolerance, cross_tolerance(layout, check.mode));
    if (holds(grid, layout, cells, check, &finer))
        return false;
    for (size_t t = 0; check.gradual && t < layout->model->traits; t++)
        finer.axis[t] = one_level_towards(&grid->axis[t], &finer.axis[t]);
    quadrature_merge(grid, &finer, layout->model);
    return true;
}

struct quadrature quadrature_for_interpolation(const struct quadrature *grid, const struct model *model)
{
    struct quadrature fine = *grid;
    for (size_t t = 0; t < model->traits; t++) {
        const struct nodes *axis = &grid->axis[t];
        fine.axis[t] = make_axis(model, t, axis->low - 1, node_at(axis, axis->count - 1) + 1, axis->step / 8);
    }
    return fine;
}

bool quadrature_is_possible(const struct quadrature *grid, const struct model *model)
{
    const struct nodes *knots = &grid->intercept;
    if (model_has_intercept(model) && !(knots->low < -1 && knots->low > -100 && knots->step > 1e-3 &&
                                        intercept_axis(-knots->low, knots->step).count == knots->count))
        return false;
    for (size_t t = 0; t < model->traits; t++) {
        const struct nodes *axis = &grid->axis[t];
        if (!(axis->low < 0 && axis->low > -1e6 && axis->step > 1e-6 && axis->step < 1e6) ||
            make_axis(model, t, 1, (double)axis->count, 1).count != axis->count)
            return false;
    }
    return cross_points_are_possible(grid->points) && grid->knots >= FEWEST_NODES &&
           grid->knots <= FEWEST_NODES + MAX_KNOTS;
}

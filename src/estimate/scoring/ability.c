#include "estimate/scoring/ability.h"

const char *const method_names[] = {"wle", "ml", "map", "eap", "twle", "iwle", NULL};

const char *const absence_words[ABSENCES] = {
    [ABSENCE_NO_ANSWERS] = "no answers",
    [ABSENCE_TOP] = "perfect score: no finite estimate",
    [ABSENCE_BOTTOM] = "zero score: no finite estimate",
    [ABSENCE_CHANCE] = "beyond what guessing or slips explain: no finite estimate",
};

enum { SCAN_NODES = 45, MOST_STEPS = 200, KEPT_WEIGHTS = 256 };

/* The estimating equation at one ability. */
struct standing {
    double score, curvature;
    double information, squared; /* sums of w I and of w^2 I */
    double correction;           /* Warm's part of the score */
    double height;               /* without that part; only where it was asked for */
};

/* An equation with what follows from its items alone. Distances are in units of 1 / slope. */
struct problem {
    const struct equation *equation;
    double centre, unit, steepest;
    double weight[KEPT_WEIGHTS];   /* of the first answers, which as a rule are all of them */
    struct standing where_weighed; /* with weights by item, which take the same work to find */
};

static double information_about_trait(const struct bank_item *item, double theta)
{
    return *item->slope * *item->slope * bank_information(item, *item->slope * theta);
}

double equation_weight(const struct equation *equation, size_t answer)
{
    const struct bank_item *item = equation->answers.answer[answer].item;
    switch (equation->weighing) {
    case WEIGH_BY_ITEM: return information_about_trait(item, equation->weighed_at);
    case WEIGH_BY_KIND: return equation->kind_weight[item->shape.categories > 2];
    default: return 1;
    }
}

/* If `found` is not NULL, theta is where the items are weighed, and their weights are found on the way. */
static struct standing stand(const struct problem *problem, double theta, bool with_height, double *found)
{
    const struct equation *equation = problem->equation;
    struct standing at = {0};
    struct curve_terms terms;
    for (size_t j = 0; j < equation->answers.count; j++) {
        const struct answer *answer = &equation->answers.answer[j];
        double a = *answer->item->slope;
        int categories = answer->item->shape.categories;
        bank_terms(answer->item, a * theta, &terms);
        double information = a * a * terms_information(&terms, categories);
        if (found && j < KEPT_WEIGHTS)
            found[j] = information;
        double w = j < KEPT_WEIGHTS ? problem->weight[j] : equation_weight(equation, j);
        at.score += w * a * terms.slope[answer->score];
        at.curvature -= w * a * a * terms.bend[answer->score];
        at.information += w * information;
        at.squared += w * w * information;
        at.height += with_height ? w * log(terms.p[answer->score]) : 0;
        for (int k = 0; equation->warm && k < categories; k++)
            at.correction +=
                a * a * a * terms.p[k] * terms.slope[k] * (terms.bend[k] + terms.slope[k] * terms.slope[k]);
    }
    at.score += at.correction = equation->warm ? at.correction / (2 * at.information) : 0;
    if (equation->prior) {
        double precision = *equation->prior->precision, distance = theta - *equation->prior->mean;
        at.score -= precision * distance;
        at.height -= precision * distance * distance / 2;
        at.curvature += precision;
        at.information += precision;
        at.squared += precision;
    }
    return at;
}

static struct standing evaluate(const struct problem *problem, double theta, bool with_height)
{
    bool known = problem->equation->weighing == WEIGH_BY_ITEM && theta == problem->equation->weighed_at &&
                 !with_height;
    return known ? problem->where_weighed : stand(problem, theta, with_height, NULL);
}

static void set_up(struct problem *problem, const struct equation *equation)
{
    double slopes = 0, location = 0, steepest = 0;
    for (size_t j = 0; j < equation->answers.count; j++) {
        const struct bank_item *item = equation->answers.answer[j].item;
        const struct curve_shape *shape = &item->shape;
        slopes += fabs(*item->slope);
        steepest = MAX(steepest, fabs(*item->slope) * (shape->categories - 1));
        location -=
            copysign(0.5, *item->slope) * (shape->intercept[0] + shape->intercept[shape->categories - 2]);
        if (j < KEPT_WEIGHTS && equation->weighing != WEIGH_BY_ITEM)
            problem->weight[j] = equation_weight(equation, j);
    }
    problem->equation = equation;
    problem->steepest = steepest;
    problem->centre = slopes > 0 ? location / slopes : 0;
    problem->unit = slopes > 0 ? (double)equation->answers.count / slopes : 1;
    if (equation->weighing == WEIGH_BY_ITEM)
        problem->where_weighed = stand(problem, equation->weighed_at, false, problem->weight);
}

struct peak {
    double theta; /* infinite if the likelihood rises for ever */
    struct standing at;
};

/* Newton's method, kept inside a bracket whose ends may be infinite. Warm's term has no cheap derivative,
 * so there it takes secants. */
static struct peak climb(const struct problem *problem, double low, double high, double theta)
{
    double reach = 2 * problem->unit, before = NAN, score_before = NAN;
    struct standing at;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        at = evaluate(problem, theta, false);
        *(at.score > 0 ? &low : &high) = theta;
        double secant = (score_before - at.score) / (theta - before);
        double curvature = problem->equation->warm && secant > 0 ? secant : at.curvature;
        double step = curvature > 0 ? at.score / curvature : copysign(INFINITY, at.score);
        /* A Newton step squares the error, so one this short leaves about 1e-12. */
        if (fabs(step) < (problem->equation->warm ? 1e-8 : 1e-6) * problem->unit ||
            high - low < 1e-8 * problem->unit)
            return (struct peak){fmin(fmax(theta + step, low), high), at};
        if (fabs(step) > reach) {
            step = copysign(reach, step);
            reach *= 2;
        }
        before = theta;
        score_before = at.score;
        theta = theta + step > low && theta + step < high ? theta + step : (low + high) / 2;
        if (reach > 1e9 * problem->unit)
            break;
    }
    return (struct peak){copysign(INFINITY, at.score), at};
}

static double scan_node(const struct problem *problem, int node)
{
    double theta = problem->centre + 3 * problem->unit * sinh(0.15 * (node - (SCAN_NODES - 1) / 2.0));
    const struct population *prior = problem->equation->prior;
    return prior && prior->reach > 0 ? CLAMP(theta, *prior->mean - prior->reach, *prior->mean + prior->reach)
                                     : theta;
}

/* Looks along the whole scale, closely where the items are, and climbs every peak that it passes. */
static struct peak highest_peak(const struct problem *problem)
{
    struct peak best = {.theta = NAN, .at.height = -INFINITY};
    struct standing below = {.score = 1};
    double low = -INFINITY, integral = 0; /* of Warm's term, as far as `low` */
    for (int node = 0; node <= SCAN_NODES; node++) {
        double high = node < SCAN_NODES ? scan_node(problem, node) : INFINITY;
        struct standing above = {.score = -1};
        if (node < SCAN_NODES)
            above = evaluate(problem, high, false);
        bool inside = node > 0 && node < SCAN_NODES;
        if (below.score > 0 && above.score <= 0) {
            double start = inside ? (low + high) / 2 : node ? low : high;
            /* Without a prior or Warm's term, a curve still rising this far out has no top. */
            bool pulled = problem->equation->warm ||
                          (problem->equation->prior && *problem->equation->prior->precision > 0);
            struct peak peak = inside || pulled ? climb(problem, low, high, start)
                                                : (struct peak){.theta = node ? INFINITY : -INFINITY};
            double where = isfinite(peak.theta) ? peak.theta : start;
            peak.at = evaluate(problem, where, true);
            peak.at.height +=
                integral + (node ? (below.correction + peak.at.correction) / 2 * (where - low) : 0);
            best = peak.at.height > best.at.height ? peak : best;
        }
        integral += inside ? (below.correction + above.correction) / 2 * (high - low) : 0;
        below = above;
        low = high;
    }
    return best;
}

static enum absence extreme_of(struct answers answers)
{
    bool top = true, bottom = true;
    for (const struct answer *answer = answers.answer; answer < answers.answer + answers.count; answer++) {
        bool least = answer->score == 0, most = answer->score == answer->item->shape.categories - 1;
        double slope = *answer->item->slope;
        top &= slope == 0 || (slope > 0 ? most : least);
        bottom &= slope == 0 || (slope > 0 ? least : most);
    }
    return top && bottom ? ABSENCE_NO_ANSWERS : top ? ABSENCE_TOP : bottom ? ABSENCE_BOTTOM : ABSENCE_NONE;
}

struct ability equation_solve(const struct equation *equation)
{
    const struct population *prior = equation->prior;
    enum absence extreme = extreme_of(equation->answers);
    if (extreme == ABSENCE_NO_ANSWERS || (extreme && !prior && !equation->warm))
        return ability_absent(extreme);
    struct problem problem = {0};
    set_up(&problem, equation);
    bool several = answers_allow_guessing(equation->answers) || (prior && prior->reach > 0 && extreme);
    double start = equation->weighing ? equation->weighed_at : problem.centre;
    struct peak peak = several ? highest_peak(&problem) : climb(&problem, -INFINITY, INFINITY, start);
    /* Warm's term can raise a second peak in a gap between items, where they say little. */
    if (!several && equation->warm && peak.at.information < problem.steepest / problem.unit)
        peak = highest_peak(&problem);
    if (prior && prior->reach > 0) {
        peak.theta = CLAMP(peak.theta, *prior->mean - prior->reach, *prior->mean + prior->reach);
        peak.at = evaluate(&problem, peak.theta, false);
    }
    if (!isfinite(peak.theta))
        return ability_absent(ABSENCE_CHANCE);
    return (struct ability){peak.theta, sqrt(peak.at.squared) / peak.at.information, ABSENCE_NONE};
}

void equation_trace(const struct equation *equation, const double *theta, size_t count, double *height)
{
    struct problem problem = {0};
    set_up(&problem, equation);
    double integral = 0, before = 0;
    for (size_t q = 0; q < count; q++) {
        struct standing at = evaluate(&problem, theta[q], true);
        integral += q ? (before + at.correction) / 2 * (theta[q] - theta[q - 1]) : 0;
        height[q] = at.height + integral;
        before = at.correction;
    }
}

void information_by_kind_add(struct information_by_kind *sum, struct answers answers, double theta)
{
    for (const struct answer *answer = answers.answer; answer < answers.answer + answers.count; answer++)
        sum->of[answer->item->shape.categories > 2] += information_about_trait(answer->item, theta);
}

/* The rule of Sun et al. (2012): the binary items always end up with the smaller weight. */
static void weigh_kinds(struct information_by_kind information, double weight[2])
{
    const double first_power = 0.35, increment = 0.05;
    double binary = information.of[0] / (information.of[0] + information.of[1]), others = 1 - binary;
    if (!(binary > 0 && others > 0)) {
        weight[0] = weight[1] = 1;
    } else if (binary < others) {
        weight[0] = binary;
        weight[1] = others;
    } else {
        double raises = floor((first_power * log(others) / log(binary) - first_power) / increment) + 1;
        weight[0] = pow(binary, first_power + increment * raises);
        weight[1] = pow(others, first_power);
    }
}

struct equation equation_for(enum method method, struct answers answers, const struct population *prior,
                             double ml, struct information_by_kind information)
{
    struct equation equation = {answers, method == METHOD_WLE, method_is_bayesian(method) ? prior : NULL,
                                .weighed_at = ml};
    equation.weighing = method == METHOD_IWLE   ? WEIGH_BY_ITEM
                        : method == METHOD_TWLE ? WEIGH_BY_KIND
                                                : WEIGH_EQUALLY;
    if (method == METHOD_TWLE)
        weigh_kinds(information, equation.kind_weight);
    return equation;
}

struct ability ability_estimate(enum method method, struct answers answers, const struct population *prior)
{
    struct information_by_kind information = {0};
    struct ability ml = {0};
    if (method == METHOD_TWLE || method == METHOD_IWLE)
        ml = ability_estimate(METHOD_ML, answers, NULL);
    if (ml.absence)
        return ml;
    if (method == METHOD_TWLE)
        information_by_kind_add(&information, answers, ml.theta);
    struct equation equation = equation_for(method, answers, prior, ml.theta, information);
    return equation_solve(&equation);
}

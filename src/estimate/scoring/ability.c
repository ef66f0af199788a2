#include "estimate/scoring/ability.h"

#include "base/vector.h"
#include "estimate/scoring/pack.h"

const char *const method_names[] = {"wle", "ml", "map", "eap", "twle", "iwle", NULL};

const char *const absence_words[ABSENCES] = {
    [ABSENCE_NO_ANSWERS] = "no answers",
    [ABSENCE_TOP] = "perfect score: no finite estimate",
    [ABSENCE_BOTTOM] = "zero score: no finite estimate",
    [ABSENCE_CHANCE] = "beyond what guessing or slips explain: no finite estimate",
    [ABSENCE_UNBOUNDED] = "extreme on some mix of the traits: no finite estimate",
    [ABSENCE_CONFOUNDED] = "these items cannot tell the traits apart",
};

enum { SCAN_NODES = 45, MAX_STEPS = 200 };

/* The most that Warm's term can favour one place over another, in log-likelihood: a ratio of information of
 * e^12. */
static const double WARM_ALLOWANCE = 6;

/* The estimating equation at one ability. */
struct equation_value {
    double score, hessian;
    double information, squared; /* sums of w I and of w^2 I */
    double correction;           /* Warm's part of the score */
    struct pack_loglik height;   /* without that part; only where it was asked for */
};

/* An equation with what follows from its items alone. Distances are in units of 1 / slope. */
struct problem {
    const struct equation *equation;
    double centre, unit, steepest;
    double luck; /* the weighted slopes of the answers that may be guesses or slips */
    double all;  /* and of all the answers */
    struct pack *pack;
    double theta; /* where the pack's terms were last found */
};

double equation_weight(const struct equation *equation, size_t answer)
{
    const struct bank_item *item = equation->answers.answer[answer].item;
    switch (equation->weighing) {
    case WEIGH_BY_ITEM:
        return pow(*item->slope, 2) * bank_information(item, *item->slope * equation->weighed_at);
    case WEIGH_BY_KIND: return equation->kind_weight[item->shape.categories > 2];
    default: return 1;
    }
}

static void move_to(struct problem *problem, double theta)
{
    if (theta == problem->theta)
        return;
    problem->theta = theta;
    pack_predict(problem->pack, &theta);
    pack_evaluate(problem->pack);
}

WITH_VECTOR_CLONES static struct equation_value sum_terms(const struct pack *whole)
{
    const struct pack pack = *whole;
    double score = 0, hessian = 0, information = 0, squared = 0, skew = 0;
#pragma omp simd reduction(+ : score, hessian, information, squared, skew)
    for (size_t j = 0; j < pack.places; j++) {
        double once = pack.weight[j] * pack.slope[j], twice = once * pack.slope[j];
        score += once * pack.rise[j];
        hessian -= twice * pack.curvature[j];
        information += twice * pack.information[j];
        squared += once * once * pack.information[j];
        skew += twice * pack.slope[j] * pack.skew[j];
    }
    return (struct equation_value){score, hessian, information, squared,
                                   .correction = skew / (2 * information)};
}

static struct equation_value evaluate(struct problem *problem, double theta, bool with_height)
{
    const struct equation *equation = problem->equation;
    move_to(problem, theta);
    struct equation_value at = sum_terms(problem->pack);
    at.score += at.correction = equation->warm ? at.correction : 0;
    if (with_height)
        at.height = pack_loglik(problem->pack);
    if (equation->prior) {
        double precision = *equation->prior->precision, distance = theta - *equation->prior->mean;
        at.score -= precision * distance;
        if (distance < 0)
            at.height.rising -= precision * distance * distance / 2;
        else
            at.height.falling -= precision * distance * distance / 2;
        at.hessian += precision;
        at.information += precision;
        at.squared += precision;
    }
    return at;
}

static double height_of(struct equation_value at)
{
    return at.height.rising + at.height.falling;
}

/* The caller frees its pack. */
static struct problem set_up(const struct equation *equation)
{
    struct problem problem = {equation, .pack = pack_new(equation->answers, 1), .theta = NAN};
    struct pack *pack = problem.pack;
    double slopes = 0, location = 0;
    if (equation->weighing == WEIGH_BY_ITEM)
        move_to(&problem, equation->weighed_at);
    for (const struct pack_run *run = pack->run; run < pack->run + pack->runs; run++)
        for (size_t j = 0, at = run->first; j < run->answers; j++, at++) {
            double a = pack->slope[at];
            slopes += fabs(a);
            problem.steepest = MAX(problem.steepest, fabs(a) * (run->categories - 1));
            location -= copysign(0.5, a) *
                        (run->intercept[j] + run->intercept[(run->categories - 2) * run->places + j]);
            if (equation->weighing)
                pack->weight[at] = equation->weighing == WEIGH_BY_ITEM
                                       ? a * a * pack->information[at]
                                       : equation->kind_weight[run->categories > 2];
            if ((pack->lower[at] > 0 && pack->score[at] > 0) || (pack->upper[at] < 1 && pack->score[at] == 0))
                problem.luck += pack->weight[at] * fabs(a);
            problem.all += pack->weight[at] * fabs(a);
        }
    problem.centre = slopes > 0 ? location / slopes : 0;
    problem.unit = slopes > 0 ? (double)equation->answers.count / slopes : 1;
    return problem;
}

struct peak {
    double theta; /* infinite if the likelihood rises for ever */
    struct equation_value at;
};

/* Newton's method, kept inside a bracket whose ends may be infinite. Warm's term has no cheap derivative,
 * so there it takes secants. */
static struct peak find_root(struct problem *problem, double low, double high, double theta)
{
    double reach = 2 * problem->unit, before = NAN, score_before = NAN;
    struct equation_value at;
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        at = evaluate(problem, theta, false);
        if (at.score > 0)
            low = theta;
        else
            high = theta;
        double secant = (score_before - at.score) / (theta - before);
        double hessian = problem->equation->warm && secant > 0 ? secant : at.hessian;
        double step = hessian > 0 ? at.score / hessian : copysign(INFINITY, at.score);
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

struct scan {
    int first, last;
    double theta[SCAN_NODES];
    struct equation_value at[SCAN_NODES];
};

/* Works outward from the centre. Each answer's chance has one peak, so the answers whose chance is rising at
 * a node bound the height everywhere below it, and the others everywhere above. A side ends at a bound that
 * is lower than a height already seen. */
static void scan_scale(struct problem *problem, struct scan *scan)
{
    double top = -INFINITY, allowance = problem->equation->warm ? WARM_ALLOWANCE : 0;
    for (int node = scan->first = scan->last = SCAN_NODES / 2;;) {
        scan->theta[node] = scan_node(problem, node);
        scan->at[node] = evaluate(problem, scan->theta[node], true);
        top = MAX(top, height_of(scan->at[node]));
        double below = scan->first > 0 ? scan->at[scan->first].height.rising : -INFINITY;
        double above = scan->last < SCAN_NODES - 1 ? scan->at[scan->last].height.falling : -INFINITY;
        if (!(MAX(below, above) + allowance >= top))
            return;
        node = below > above ? --scan->first : ++scan->last;
    }
}

/* Looks along the scale, closely where the items are, and solves for every peak that it passes. */
static struct peak highest_peak(struct problem *problem)
{
    const struct equation *equation = problem->equation;
    struct scan scan;
    scan_scale(problem, &scan);
    /* Without a prior or Warm's term, a curve still rising at an end of the scale has no top. */
    bool pulled = equation->warm || (equation->prior && *equation->prior->precision > 0);
    struct peak best = {.theta = NAN};
    struct equation_value below = {.score = 1};
    double low = -INFINITY, top = -INFINITY, integral = 0; /* of Warm's term, as far as `low` */
    for (int node = scan.first; node <= scan.last + 1; node++) {
        double high = node <= scan.last ? scan.theta[node] : INFINITY;
        struct equation_value above =
            node <= scan.last ? scan.at[node] : (struct equation_value){.score = -1};
        bool inside = isfinite(high - low), at_end = node == 0 || node == SCAN_NODES;
        if (below.score > 0 && above.score <= 0) {
            double start = inside          ? low + (high - low) * below.score / (below.score - above.score)
                           : isfinite(low) ? low
                                           : high;
            struct peak peak = !at_end || pulled ? find_root(problem, low, high, start)
                                                 : (struct peak){.theta = node ? INFINITY : -INFINITY};
            double where = isfinite(peak.theta) ? peak.theta : start;
            peak.at = evaluate(problem, where, true);
            double height = height_of(peak.at) + integral +
                            (isfinite(low) ? (below.correction + peak.at.correction) / 2 * (where - low) : 0);
            best = height > top ? peak : best;
            top = height > top ? height : top;
        }
        integral += inside ? (below.correction + above.correction) / 2 * (high - low) : 0;
        below = above;
        low = high;
    }
    return best;
}

/* The log-likelihood is a concave part plus a convex one, from luck, whose slope varies by at most `luck`.
 * At a distance t from a peak, neither part's Hessian has changed by more than a factor exp(steepest t).
 * So the concave part rules until it has pulled back by Hessian / steepest, and if luck cannot make that up
 * there is no other peak. Warm's term is allowed one more item, since it can raise a peak between items. */
static bool is_only_peak(const struct problem *problem, struct peak peak)
{
    double opposing = problem->luck + (problem->equation->warm ? 1 / problem->unit : 0);
    return isfinite(peak.theta) && peak.at.hessian > problem->steepest * opposing;
}

static struct peak find_peak(struct problem *problem)
{
    const struct equation *equation = problem->equation;
    /* A right-or-wrong item's Hessian is at most a quarter of its squared slope. */
    if (4 * problem->luck > problem->all)
        return highest_peak(problem);
    struct peak peak =
        find_root(problem, -INFINITY, INFINITY, equation->weighing ? equation->weighed_at : problem->centre);
    return is_only_peak(problem, peak) ? peak : highest_peak(problem);
}

/* Whether no category of the item stands further to that side than the answer. */
static bool is_outermost(const struct answer *answer, int side)
{
    const struct curve_shape *shape = &answer->item->shape;
    if (!shape->score_shift)
        return answer->score == (side < 0 ? 0 : shape->categories - 1);
    for (int k = 0; k < shape->categories; k++)
        if (side * (category_score(shape, k) - category_score(shape, answer->score)) > 0)
            return false;
    return true;
}

static enum absence extreme_of(struct answers answers)
{
    bool top = true, bottom = true;
    for (const struct answer *answer = answers.answer; answer < answers.answer + answers.count; answer++) {
        bool least = is_outermost(answer, -1), most = is_outermost(answer, 1);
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
    struct problem problem = set_up(equation);
    bool bounded = prior && prior->reach > 0;
    struct peak peak = bounded && extreme ? highest_peak(&problem) : find_peak(&problem);
    if (bounded) {
        peak.theta = CLAMP(peak.theta, *prior->mean - prior->reach, *prior->mean + prior->reach);
        peak.at = evaluate(&problem, peak.theta, false);
    }
    g_free(problem.pack);
    if (!isfinite(peak.theta))
        return ability_absent(ABSENCE_CHANCE);
    return (struct ability){peak.theta, sqrt(peak.at.squared) / peak.at.information, ABSENCE_NONE};
}

void equation_trace(const struct equation *equation, const double *theta, size_t count, double *height)
{
    struct problem problem = set_up(equation);
    double integral = 0, before = 0;
    for (size_t q = 0; q < count; q++) {
        struct equation_value at = evaluate(&problem, theta[q], true);
        integral += q ? (before + at.correction) / 2 * (theta[q] - theta[q - 1]) : 0;
        height[q] = height_of(at) + integral;
        before = at.correction;
    }
    g_free(problem.pack);
}

void information_by_kind_add(struct information_by_kind *sum, struct answers answers, double theta)
{
    g_autofree struct pack *pack = pack_new(answers, 1);
    pack_predict(pack, &theta);
    pack_evaluate(pack);
    for (const struct pack_run *run = pack->run; run < pack->run + pack->runs; run++)
        for (size_t at = run->first; at < run->first + run->answers; at++)
            sum->of[run->categories > 2] += pack->slope[at] * pack->slope[at] * pack->information[at];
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
    if (method_is_weighted(method))
        ml = ability_estimate(METHOD_ML, answers, NULL);
    if (ml.absence)
        return ml;
    if (method == METHOD_TWLE)
        information_by_kind_add(&information, answers, ml.theta);
    struct equation equation = equation_for(method, answers, prior, ml.theta, information);
    return equation_solve(&equation);
}

/* Over a normal trait, a share q of about logistic((mean - b) w / k) know the answer, where k = sd / 1.7 and
 * w = a k / sqrt(1 + a^2 k^2). Without guessing, logit q takes the place of b.
 *
 * With it, a share p = c + (1 - c) q are right, and the covariance of that with the trait goes as
 * p (1 - p) (q / p) w. So luck, -log(q / p), and flatness, -log w, are two losses of which the data fix the
 * sum. The ridge's coordinates are logit p, the log of that sum, and the log ratio of its parts. */
#include "estimate/mcmc/bend.h"

#include <math.h>

enum { RIGHT, LOSS, BLAME };

static bool has_ridge(const struct bend *bend)
{
    return bend->at[BEND_GUESSING] != SIZE_MAX;
}

static double width_of(const struct bend *bend)
{
    return bend->people.spread / 1.7;
}

static void find_ridge(const struct bend *bend, const double *part, double *ridge)
{
    double k = width_of(bend), flatness = log1p(exp(-2 * part[BEND_SLOPE]) / (k * k)) / 2;
    double ignorance = exp((part[BEND_DIFFICULTY] - bend->people.centre) * exp(-flatness) / k);
    double luck = log1p(ignorance * odds_at(part[BEND_GUESSING]).yes);
    ridge[RIGHT] = luck - log(ignorance * odds_at(part[BEND_GUESSING]).no);
    ridge[LOSS] = log(luck + flatness);
    ridge[BLAME] = log(luck / flatness);
}

void bend_prepare(struct bend *bend)
{
    const double step = 1e-6;
    bend->flat = 1 / (1 + pow(exp(bend->origin[BEND_SLOPE]) * width_of(bend), 2));
    if (!has_ridge(bend))
        return;
    find_ridge(bend, bend->origin, bend->ridge);
    for (int j = 0; j < BEND_PARTS; j++) {
        double part[BEND_PARTS], ridge[BEND_PARTS];
        for (int i = 0; i < BEND_PARTS; i++)
            part[i] = bend->origin[i] + (i == j) * step;
        find_ridge(bend, part, ridge);
        for (int i = 0; i < BEND_PARTS; i++)
            bend->ridge_by_part[i][j] = (ridge[i] - bend->ridge[i]) / step;
    }
}

struct on_ridge {
    double ridge[BEND_PARTS];
    struct odds right, blame;
    double luck, flatness; /* the two losses */
    double lucky, flat;    /* 1 - q / p, and 1 - w^2 */
    double ignorant;       /* 1 - q */
    double reach, gap;     /* k / w, and b less the mean */
};

static struct on_ridge walk_ridge(const struct bend *bend, const double *straight)
{
    struct on_ridge on;
    for (int i = 0; i < BEND_PARTS; i++) {
        on.ridge[i] = bend->ridge[i];
        for (int j = 0; j < BEND_PARTS; j++)
            on.ridge[i] += bend->ridge_by_part[i][j] * straight[bend->at[j]];
    }
    on.right = odds_at(on.ridge[RIGHT]);
    on.blame = odds_at(on.ridge[BLAME]);
    double loss = exp(on.ridge[LOSS]);
    on.luck = loss * on.blame.yes;
    on.flatness = loss * on.blame.no;
    on.lucky = -expm1(-on.luck);
    on.flat = -expm1(-2 * on.flatness);
    on.ignorant = on.right.no + on.right.yes * on.lucky;
    on.reach = width_of(bend) * exp(on.flatness);
    on.gap = on.reach * (on.luck + log(on.ignorant / on.right.yes));
    return on;
}

static double apply_ridge(const struct bend *bend, const double *straight, double *bent)
{
    struct on_ridge on = walk_ridge(bend, straight);
    double part[BEND_PARTS] = {bend->people.centre + on.gap, -log(on.reach * sqrt(on.flat)),
                               on.ridge[RIGHT] + log(on.lucky)};
    for (int j = 0; j < BEND_PARTS; j++)
        bent[bend->at[j]] = part[j] - bend->origin[j];
    return log(on.reach * on.luck * on.flatness / (on.lucky * on.flat));
}

static void pull_back_ridge(const struct bend *bend, const double *straight, double *gradient)
{
    struct on_ridge on = walk_ridge(bend, straight);
    double by_gap = gradient[bend->at[BEND_DIFFICULTY]], by_guessing = gradient[bend->at[BEND_GUESSING]];
    double by_luck = by_gap * on.reach / on.ignorant + (by_guessing - 1) * (1 - on.lucky) / on.lucky;
    double by_flatness = by_gap * on.gap - (gradient[bend->at[BEND_SLOPE]] + 2) / on.flat + 3;
    double by_ridge[BEND_PARTS] = {
        by_guessing - by_gap * on.reach * on.right.no / on.ignorant,
        by_luck * on.luck + by_flatness * on.flatness + 2,
        (by_luck - by_flatness) * on.luck * on.blame.no + on.blame.no - on.blame.yes,
    };
    for (int j = 0; j < BEND_PARTS; j++) {
        gradient[bend->at[j]] = 0;
        for (int i = 0; i < BEND_PARTS; i++)
            gradient[bend->at[j]] += by_ridge[i] * bend->ridge_by_part[i][j];
    }
}

struct turn {
    double stretch, flat; /* w at the mode over w here, and 1 - w^2 */
    double gap, pull;     /* b less the mean, and what a rise in log a adds to that before it is stretched */
};

static struct turn turn_at(const struct bend *bend, const double *straight)
{
    double rise = straight[bend->at[BEND_SLOPE]], shrink = exp(-2 * rise);
    double square = 1 + bend->flat * (shrink - 1), stretch = sqrt(square);
    double gap = bend->origin[BEND_DIFFICULTY] - bend->people.centre, pull = gap * bend->flat;
    return (struct turn){stretch, bend->flat * shrink / square,
                         stretch * (gap + straight[bend->at[BEND_DIFFICULTY]] + pull * rise), pull};
}

double bend_apply(const struct bend *bend, const double *straight, double *bent)
{
    if (has_ridge(bend))
        return apply_ridge(bend, straight, bent);
    struct turn turn = turn_at(bend, straight);
    bent[bend->at[BEND_DIFFICULTY]] = bend->people.centre + turn.gap - bend->origin[BEND_DIFFICULTY];
    return log(turn.stretch);
}

void bend_pull_back(const struct bend *bend, const double *straight, double *gradient)
{
    if (has_ridge(bend)) {
        pull_back_ridge(bend, straight, gradient);
        return;
    }
    struct turn turn = turn_at(bend, straight);
    double *by_gap = gradient + bend->at[BEND_DIFFICULTY];
    gradient[bend->at[BEND_SLOPE]] += *by_gap * (turn.stretch * turn.pull - turn.gap * turn.flat) - turn.flat;
    *by_gap *= turn.stretch;
}

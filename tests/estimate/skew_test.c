#include "estimate/mcmc/skew.h"

#include "base/random.h"
#include "support/test.h"

#include <math.h>

static const struct skew LEANING = {0.6, 0.4, -0.7, 0.8};

TEST(skew_has_a_true_inverse_volume_and_chain_rule)
{
    const double step = 1e-6;
    for (int place = -4; place <= 4; place++) {
        double z = place, y, further, log_volume = skew_apply(&LEANING, 1, &z, &y);
        double log_volume_further = skew_apply(&LEANING, 1, &(double){z + step}, &further), gradient = 3;
        CHECK_NEAR(exp(log_volume), (further - y) / step, 1e-5);
        skew_pull_back(&LEANING, 1, &y, &gradient);
        CHECK_NEAR(gradient, (3 * (further - y) + log_volume_further - log_volume) / step, 1e-4);
        skew_push_forward(&LEANING, 1, &y, &gradient);
        CHECK_NEAR(gradient, 3, 1e-9);
        skew_invert(&LEANING, 1, &y);
        CHECK_NEAR(y, z, 1e-9);
    }
}

static double fit_to_draws_from(const struct skew *truth, struct skew *found)
{
    enum { DRAWS = 300 };
    double y[DRAWS], gradient[DRAWS];
    struct random random = random_stream(1, 0);
    for (size_t d = 0; d < DRAWS; d++) {
        double z = random_normal(&random);
        gradient[d] = -z;
        skew_apply(truth, 1, &z, &y[d]);
        skew_push_forward(truth, 1, &y[d], &gradient[d]);
    }
    return skew_fit(found, y, gradient, DRAWS);
}

TEST(skew_is_found_where_there_is_one_and_not_elsewhere)
{
    struct skew found;
    CHECK(fit_to_draws_from(&LEANING, &found) < 1.03);
    CHECK_NEAR(found.lean, LEANING.lean, 0.15);
    CHECK_NEAR(fit_to_draws_from(&(struct skew){0}, &found), 1, 1e-9);
    CHECK(found.scale == 0);
}

#include "plot/ticks.h"

#include "base/random.h"
#include "support/test.h"

TEST(ticks_are_round_few_enough_and_inside_their_range)
{
    struct ticks ticks = range_ticks((struct range){-0.3, 1.05}, 4);
    CHECK(ticks.count == 3 && ticks.decimals == 1);
    CHECK_NEAR(ticks_at(ticks, 2), 1, 1e-12);
    ticks = range_ticks((struct range){-4, 4}, 4);
    CHECK(ticks.count == 3 && ticks_at(ticks, 0) == -4 && ticks_at(ticks, 2) == 4);
    struct random random = random_stream(1, 0);
    for (int trial = 0; trial < 2000; trial++) {
        double low = 100 * random_normal(&random), span = exp(4 * random_normal(&random));
        int most = 1 + trial % 12;
        ticks = range_ticks((struct range){low, low + span}, most);
        CHECK(ticks.count <= most && (most < 2 || ticks.count >= 2));
        CHECK(ticks.count == 0 || ticks_at(ticks, 0) >= low - 1e-6 * span);
        CHECK(ticks.count == 0 || ticks_at(ticks, ticks.count - 1) <= low + span * (1 + 1e-6));
    }
}

TEST(an_axis_is_never_empty)
{
    struct plot *plot = plot_new();
    CHECK(plot_range(plot, ALONG_X).high > plot_range(plot, ALONG_X).low);
    struct series series = plot_add(plot, SERIES_LINE, NULL, 3);
    memcpy(series.y, (double[]){2, NAN, INFINITY}, 3 * sizeof(double));
    struct range range = plot_range(plot, ALONG_Y);
    CHECK(range.low < 2 && range.high > 2 && isfinite(range.high));
    plot_free(plot);
}

TEST(a_histogram_counts_both_ends_and_nothing_outside)
{
    struct plot *plot = plot_new();
    plot_add_histogram(plot, NULL, (struct observations){(double[]){0, 0.9, 1.5, 3, 3.1, NAN}, .count = 6},
                       (struct range){0, 3}, 3);
    const double *counts = g_array_index(plot->series, struct series, 0).y;
    CHECK(counts[0] == 2 && counts[1] == 1 && counts[2] == 1);
    CHECK_NEAR(plot_range(plot, ALONG_X).high, 3, 1e-12);
    plot_free(plot);
}

TEST(the_density_of_normal_draws_is_the_normal_curve)
{
    enum { COUNT = 100000 };
    static double values[COUNT];
    struct random random = random_stream(2, 0);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 3 + 2 * random_normal(&random);
    struct plot *plot = plot_new();
    plot_add_density(plot, NULL, (struct observations){values, .count = COUNT});
    struct series curve = g_array_index(plot->series, struct series, 0);
    CHECK(curve.count > 50);
    for (size_t i = 0; i < curve.count; i++)
        CHECK_NEAR(curve.y[i], exp(-pow(curve.x[i] - 3, 2) / 8) / sqrt(8 * M_PI), 0.005);
    plot_free(plot);
}

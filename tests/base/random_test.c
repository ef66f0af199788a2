#include "base/random.h"
#include "support/test.h"

TEST(streams_are_standard_normal_and_unrelated)
{
    enum { DRAWS = 200000 };
    /* The seeds agree in their low 32 bits. */
    struct random a = random_stream(1, 0), b = random_stream(1, 1), c = random_stream(1 + (1ULL << 32), 0);
    double mean = 0, square = 0, across_streams = 0, across_seeds = 0;
    for (int i = 0; i < DRAWS; i++) {
        double x = random_normal(&a);
        mean += x / DRAWS;
        square += x * x / DRAWS;
        across_streams += x * random_normal(&b) / DRAWS;
        across_seeds += x * random_normal(&c) / DRAWS;
    }
    CHECK_NEAR(mean, 0, 0.01);
    CHECK_NEAR(square, 1, 0.015);
    CHECK_NEAR(across_streams, 0, 0.01);
    CHECK_NEAR(across_seeds, 0, 0.01);
}

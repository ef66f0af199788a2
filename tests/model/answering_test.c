#include "model/bank/answering.h"

#include "support/banks.h"

/* Half the draws lie a hair from a boundary, where single precision alone would often be wrong. */
TEST(people_who_answer_together_get_the_scores_that_they_would_alone)
{
    static const char *const types[] = {"2pl", "4pl", "gpcm", "graded", "nominal"};
    struct random random = random_stream(1, 0);
    for (size_t t = 0; t < G_N_ELEMENTS(types); t++) {
        const struct bank *bank =
            bank_in(operate_on("simulate", types[t], "items=3 persons=1 slopes=1:9 seed=1"));
        double theta[MAX_ANSWERING], uniform[MAX_ANSWERING];
        uint16_t place[MAX_ANSWERING];
        uint8_t score[MAX_ANSWERING];
        for (size_t r = 0; r < MAX_ANSWERING; r++) {
            struct curve_terms terms;
            place[r] = MAX_ANSWERING - 1 - r;
            theta[r] = random_normal(&random);
            bank_terms(&bank->item[1], bank_predictor(&bank->item[1], 1, &theta[r]), &terms);
            uniform[r] = r % 2 ? random_uniform(&random) : terms.p[0] + 1e-10 * random_normal(&random);
        }
        answering_draw(&bank->item[1], (struct answering){MAX_ANSWERING, place, 1, 1, theta, uniform}, score);
        for (size_t r = 0; r < MAX_ANSWERING; r++)
            CHECK(score[r] ==
                  bank_draw_score(&bank->item[1], bank_predictor(&bank->item[1], 1, &theta[r]), uniform[r]));
    }
}

#include "ops/picture.h"
#include "panes/pane.h"
#include "support/banks.h"
#include "support/drive.h"

TEST(a_bank_file_opens_on_its_items_and_scores_the_data)
{
    struct workbench *workbench = drive_open(100, 30, "tests/fixtures/cases/bank_bifactor.csv");
    CHECK_CONTAINS(drive_await("a_s2"), "a bank of 7 items");
    workbench_read(workbench, test_file("answers.csv", "f1,f2,f3\n1,0,1\n0,1,0\n"));
    drive_await("2 × 3");
    drive_press("p");
    CHECK_CONTAINS(drive_await("theta_g"), "scored by bank_bifactor.csv");
    drive_close();
}

TEST(every_picture_of_scores_draws_for_every_kind_of_person)
{
    struct result *growth = operate("growth", "tests/fixtures/cases/growth_two_waves.csv", NULL, NULL,
                                    "method=ml,eap bank=tests/fixtures/cases/growth_two_waves.items.csv");
    struct result *scores =
        operate("score", test_file("one.csv", "id,d1,p1\na,1,2\nb,,\nc,0,1\nd,0,0\ne,1,\n"), NULL, NULL,
                "bank=tests/fixtures/cases/growth_two_waves.items.csv");
    const struct picture_maker *maker;
    for (size_t p = 0; (maker = result_picture_at(growth, "persons", p)); p++)
        for (size_t row = 0; row < 10; row++) {
            struct error error;
            struct plot *plot =
                result_picture(row < 5 ? growth : scores, maker->name, "persons", row % 5, &error);
            CHECK(plot ? plot->title != NULL : row >= 5 && strcmp(maker->name, "gains") == 0);
            plot_free(plot);
        }
    struct plot *plot = result_picture(growth, "likelihoods", "persons", 0, &(struct error){0});
    CHECK_CONTAINS(plot->title, "gain:  t1 ml -1.06");
    plot_free(plot);
}

TEST(the_results_pane_calibrates_growth_and_scores_by_the_result)
{
    drive_open(100, 30, "ctest_prepost");
    drive_await("A01T1");
    drive_press("3 e");
    CHECK_CONTAINS(drive_await("T1 ml -0.64"), "100101");
    drive_press("e");
    drive_await("scored by the calibration of growth");
    drive_close();
}

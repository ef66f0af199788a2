#include "support/operate.h"

TEST(the_report_for_a_board_has_results_flags_distractors_and_the_link)
{
    struct outcome page =
        test_shell("cd %s; ogive fit sat12_raw --rekey item32=3 --model 2pl --table bank --output y1.csv &&"
                   "ogive bank y1.csv --scale 500,100 --scale-round 1 --cuts 450 --levels '<i>no,yes' "
                   "--output bank.csv &&"
                   "ogive report sat12_year2 --to bank.csv --format html | sed 's/base64,[^\"]*//'",
                   test_folder());
    static const char *const parts[] = {"<h2>Summary</h2>",
                                        "candidates reached 450 (yes)",
                                        "by 20 common items, less 2 set aside",
                                        "points above",
                                        "easier than before, and set aside",
                                        "&lt;i&gt;no",
                                        "<h3>The scale</h3>",
                                        "<h3>Equating</h3>",
                                        "<h4>Distractors</h4>"};
    for (size_t p = 0; p < G_N_ELEMENTS(parts); p++)
        CHECK_CONTAINS(page.out, parts[p]);
    CHECK(!strstr(page.out, "s001"));
}

/* 170 of 599 chose the key of item1, which only the bank knows here. */
TEST(a_report_by_a_bank_takes_its_key)
{
    struct outcome page = test_shell(
        "cp datasets/sat12_raw.csv %s/raw.csv; cd %s; ogive fit sat12_raw --table bank --output y1.csv &&"
        "ogive bank y1.csv --cuts 0 --output bank.csv && ogive report raw.csv --bank bank.csv --format html "
        "| sed 's/base64,[^\"]*//'",
        test_folder(), test_folder());
    CHECK_CONTAINS(page.out, "28% (+0.30) ✓");
    CHECK_CONTAINS(page.out, "option 3 draws abler candidates");
}

/* A tenth of each year's answers become blanks and 9s, and the bank alone says that they are wrong. */
TEST(a_report_reads_the_new_year_as_the_bank_was_read)
{
    test_shell(
        "for year in raw year2; do awk -F, -v OFS=, 'NR > 1 {for (i = 2; i < NF; i++) if ((NR + i) %% 10 == "
        "0) $i = NR %% 3 ? \"\" : 9} 1'"
        " datasets/sat12_$year.csv >~/$year.csv; done; cp datasets/sat12_raw.key.csv ~/raw.key; cp "
        "datasets/sat12_year2.key.csv ~/year2.key; cd; ogive fit raw.csv --key raw.key --rekey item32=3"
        " --omitted wrong --wrong 9 --model 2pl --table bank --output y1.csv; ogive bank y1.csv --cuts 0 "
        "--output bank.csv");
    static const char REPORT[] = "cd; ogive report %s --format html | grep -o 'Its candidates[^<]*\\|Answers "
                                 "scored wrong[^<]*\\|Rekeyed\\|stray codes\\|is far from' | sort -u";
    const char *page = test_shell(REPORT, "year2.csv --key ~/year2.key --to bank.csv").out;
    CHECK_CONTAINS(page, "Its candidates");
    CHECK_TEXT(page,
               test_shell(REPORT, "year2.csv --key ~/year2.key --to bank.csv --omitted wrong --wrong 9").out);
    page = test_shell(REPORT, "raw.csv --bank bank.csv").out;
    CHECK(g_str_has_prefix(page, "Answers scored wrong") && !strchr(page, '\n')[1]);
}

TEST(a_cut_given_in_raw_points_is_noted)
{
    CHECK_CONTAINS(test_shell("ogive bank bank_teaching --cuts 24").err, "The cut 24 lies at theta 24.0");
    CHECK(!strstr(test_shell("ogive bank bank_teaching --scale 50,10 --cuts 24").err, "The cut"));
}

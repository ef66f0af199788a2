#include "data/reading.h"
#include "support/blueprints.h"

enum { SMALL = 16 };

static double information_of(int i, double theta)
{
    struct pool_item item = pool_item(i);
    double p = 1 / (1 + exp(-item.a * (theta - item.b)));
    return item.a * item.a * p * (1 - p);
}

static int count_in(unsigned form, unsigned among)
{
    return __builtin_popcount(form & among);
}

static double minutes_of(unsigned form)
{
    double sum = 0;
    for (int i = 0; i < SMALL; i++)
        sum += form >> i & 1 ? pool_item(i).minutes : 0;
    return sum;
}

/* The items of each area, as bits. */
static const unsigned AREA[] = {0x9249, 0x2492, 0x4924};

static bool meets_counts(unsigned form)
{
    return count_in(form, ~0U) == 6 && count_in(form, AREA[0]) == 1 &&
           count_in(form, (AREA[1] | AREA[2]) & 0x8421) == 2 && minutes_of(form) <= 15;
}

static bool meets_logic(unsigned form)
{
    return count_in(form, ~0U) == 7 && count_in(form, 0x3) == 2 && count_in(form, 0x30) == 0 &&
           count_in(form, 0x1c0) <= 1 && count_in(form, 0x600) != 1 && minutes_of(form) >= 2.6 * 7;
}

static bool meets_sets(unsigned form)
{
    int sets = 0;
    bool sound = count_in(form, ~0U) == 7;
    for (int s = 0; s < 4; s++) {
        sets += count_in(form, 0xfU << 4 * s) > 0;
        sound &= count_in(form, 0xfU << 4 * s) != 1 && count_in(form, 0xfU << 4 * s) != 4;
    }
    for (int area = 0; area < 3; area++)
        sound &= count_in(form, AREA[area]) >= 2;
    return sound && sets == 3;
}

static int number_of(struct result *result, size_t row)
{
    return (int)g_ascii_strtoll(text_in(result, "forms", "item", row) + 1, NULL, 10);
}

TEST(assemble_finds_the_form_that_trying_every_one_finds)
{
    static const struct {
        const char *rows;
        bool (*meets)(unsigned form);
    } cases[] = {
        {",,,,6,6\n,area=0,,,1,1\n,\"area=1|2, type=CR\",,,2,\nsum,,minutes,,,15\n", meets_counts},
        {",,,,7,7\ninclude,item=i0|i1,,,,\nexclude,item=i4|i5,,,,\nenemies,item=i6|i7|i8,,,,\ntogether,item="
         "i9|i10,,,,\nmean,,minutes,,2.6,\n",
         meets_logic},
        {",,,,7,7\nsets,,passage,,3,3\nset_size,,passage,,2,3\n,,,area,2,\n", meets_sets},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        double best = 0;
        for (unsigned form = 0; form < 1U << SMALL; form++) {
            if (!cases[c].meets(form))
                continue;
            double sum = 0;
            for (int i = 0; i < SMALL; i++)
                sum += form >> i & 1 ? (information_of(i, -1) + information_of(i, 0.5)) / 2 : 0;
            best = fmax(best, sum);
        }
        struct result *result =
            operate_on("assemble", pool_file(SMALL), with_blueprint(cases[c].rows, "theta=-1,0.5"));
        unsigned chosen = 0;
        for (size_t row = 0; row < table_in(result, "forms")->rows; row++)
            chosen |= 1U << number_of(result, row);
        CHECK(cases[c].meets(chosen));
        CHECK_NEAR(summary_of(result, "information"), best, 1e-8);
    }
}

TEST(assemble_orders_a_form_and_keeps_sets_together)
{
    struct result *result =
        operate_on("assemble", pool_file(80), with_blueprint(",,,,12,12\norder,,b,,,\n", ""));
    for (size_t row = 1; row < 12; row++)
        CHECK(pool_item(number_of(result, row - 1)).b <= pool_item(number_of(result, row)).b);
    result = operate_on("assemble", pool_file(80),
                        with_blueprint(",,,,12,12\norder,,b,,,\nset_size,,passage,,3,3\n", ""));
    for (size_t row = 0; row < 12; row++)
        CHECK(number_of(result, row) / 4 == number_of(result, row / 3 * 3) / 4);
}

TEST(assemble_keeps_listed_enemies_apart)
{
    const char *bank =
        test_file("bank.csv", "item,a,b,foes\nq1,2,0,Q2|gone\nq2,1.9,0,\nq3,1,0,\nq4,1.1,0,q2\n");
    struct result *result = operate_on("assemble", bank, with_blueprint(",,,,2,2\nenemies,,foes,,,\n", ""));
    CHECK_TEXT(text_in(result, "forms", "item", 0), "q1");
    CHECK_TEXT(text_in(result, "forms", "item", 1), "q4");
}

static int shared_by(struct result *result, size_t length, size_t first, size_t second)
{
    int shared = 0;
    for (size_t a = 0; a < length; a++)
        for (size_t b = 0; b < length; b++)
            shared += number_of(result, first * length + a) == number_of(result, second * length + b);
    return shared;
}

TEST(assemble_makes_parallel_forms_that_overlap_as_told)
{
    static const struct {
        const char *rows;
        int shared;
    } cases[] = {{",,,,9,9\n,,,area,3,3\n", 0},
                 {",,,,9,9\ninclude,item=i3,,,,\n", 1},
                 {",,,,9,9\noverlap,,,,2,2\n", 2}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct result *result =
            operate_on("assemble", pool_file(60), with_blueprint(cases[c].rows, "forms=3 stop_at=15"));
        for (size_t f = 0; f < 3; f++) {
            CHECK(shared_by(result, 9, f, (f + 1) % 3) == cases[c].shared);
            CHECK_NEAR(number_in(result, "information", "information", f), summary_of(result, "information"),
                       0.15);
        }
        CHECK(summary_of(result, "violations") == 0);
        CHECK(table_in(result, "conversion")->rows == 30);
    }
}

TEST(assemble_comes_near_a_target)
{
    struct result *result = operate_on("assemble", pool_file(120),
                                       with_blueprint(",,,,15,15\n", "theta=-1,0,1 target=3.5,4.5,4"));
    for (int k = 0; k < 3; k++) {
        double sum = 0;
        for (size_t row = 0; row < 15; row++)
            sum += information_of(number_of(result, row), k - 1);
        CHECK_NEAR(sum, ((double[]){3.5, 4.5, 4})[k], 0.04);
    }
}

TEST(assemble_names_the_smallest_conflict)
{
    /* Lines 2 to 5 conflict, and none can be spared; but so do lines 7 and 8 alone. */
    const char *rows = ",,,,6,6\n,area=0,,,3,\n,area=1,,,2,\n,area=2,,,2,\n,type=CR,,,,3\ninclude,item=i1|i2,"
                       ",,,\nenemies,item=i1|i2|i3,,,,\n";
    CHECK_CONTAINS(objection("assemble", pool_file(30), NULL, with_blueprint(rows, "")),
                   "These 2 constraints conflict, and no fewer do, so ease one or add items: line 7 "
                   "(item=i1|i2: all included); line 8 (item=i1|i2|i3: enemies).");
    CHECK_CONTAINS(
        objection("assemble", pool_file(30), NULL, with_blueprint(",,,,6,6\n,type=CR,,,3,\n", "forms=3")),
        "line 3 (type=CR: at least 3 items); no overlap");
    /* Only whole items make this one impossible. */
    CHECK_CONTAINS(objection("assemble", pool_file(16), NULL,
                             with_blueprint(",area=0,,,1,\n,,,,6,6\nset_size,,passage,,4,4\n", "")),
                   ": line 3 (6 items); line 4 (4 items in each passage used).");
}

TEST(a_blueprint_may_have_a_title_and_remarks_and_end_in_a_sum)
{
    g_autofree char *options = g_strconcat(
        "blueprint=",
        test_file("b.csv", "Spring form\ntype;column;min;max;Remarks\n;;4;4;agreed\nsum;minutes;;6,5;\n"),
        NULL);
    struct result *result = operate_on("assemble", pool_file(40), options);
    CHECK(number_in(result, "constraints", "form1", 0) == 4 &&
          number_in(result, "constraints", "form1", 1) <= 6.5);
}

TEST(a_faulty_blueprint_is_refused_at_its_place)
{
    static const char *const cases[][2] = {
        {",aera=1,,,1,2\n", "line 2, column condition"},
        {"cuont,,,,1,2\n", "there is no type \"cuont\""},
        {",,,,3,2\n", "min (3) is above max (2)"},
        {",,,,1.5,\n", "1.5 is no count"},
        {"sum,,,,1,2\n", "needs a column"},
        {"sum,,type,,1,2\n", "item i0 has \"CR\" for type"},
        {"include,item=nobody,,,,\n", "no item of"},
        {",area=1,,,,\n", "needs a min or max"},
        {"enemies,,area,,,\n", "give it under per"},
        {",,,,0,0\n", "is empty"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        CHECK_CONTAINS(objection("assemble", pool_file(12), NULL, with_blueprint(cases[c][0], "")),
                       cases[c][1]);
}

TEST(a_condition_matches_each_word_of_a_cell_that_is_a_list)
{
    const char *bank = test_file("bank.csv", "item,b,forms\nboth,2,2025|2026\nold,0,2025\nnew,0.1,2026\n");
    struct result *form = operate_on("assemble", bank, with_blueprint(",,,,2,2\n,forms=2026,,,2,\n", ""));
    CHECK_TEXT(text_in(form, "forms", "item", 0), "both");
    form = operate_on("assemble", bank, with_blueprint("include,forms!=2025,,,,\n,,,,1,1\n", ""));
    CHECK_TEXT(text_in(form, "forms", "item", 0), "new");
}

TEST(a_mistyped_name_among_those_excluded_is_noted)
{
    const char *options = with_blueprint(",,,,4,4\nexclude,item=i3|i333,,,,\n", "");
    CHECK_CONTAINS(notes_in(operate_on("assemble", pool_file(12), options)), "bank has item=i333, so");
    CHECK_CONTAINS(notes_in(operate_on("cat", pool_file(12), options)), "bank has item=i333, so");
}

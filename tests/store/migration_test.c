/* A file of every format that Ogive has ever written must go on opening, to the numbers that it was saved
 * with. When a change breaks this, add a format and convert the old one as it is read. Never make the file
 * again. */
#include "store/workspace.h"
#include "support/operate.h"

static struct result *named(const GArray *results, const char *name)
{
    for (size_t r = 0; r < results->len; r++)
        if (strcmp(g_array_index(results, struct source, r).name, name) == 0)
            return g_array_index(results, struct source, r).result;
    FAIL("there is no %s", name);
}

TEST(workspace_of_format_1_opens_to_its_numbers)
{
    static const struct {
        const char *result, *figure;
        double value, tolerance; /* what is stored is exact, and what is worked out afresh may improve */
    } saved[] = {
        {"d1", "alpha", -0.4285714285714285, 1e-12},
        {"d2", "alpha", 0.576923076923077, 1e-12},
        {"r1", "reliability", 0.45156, 1e-4},
        {"m1", "loglik", -2658.805254929567, 1e-9},
        {"m2", "rhat_max", 1.1144513704867, 1e-9},
        {"m3", "rhat_max", 1.1717478875118, 1e-9},
        {"m3", "loglik", -2664.9205, 1e-2},
        {"m4", "loglik", -5318.034176133557, 1e-9},
        {"m4", "nonzero", 9, 0},
        {"m4", "bootstrap", 3, 0},
        {"m5", "rmse", 0.6453357436811064, 1e-12},
        {"r2", "theta", 0.41324, 1e-4},
        {"m6", "rmse", 0.28687177876026276, 0},
        {"m7", "bic", 5371.248646379595, 1e-9},
    };
    struct error error;
    g_autoptr(GArray) results = workspace_results("tests/fixtures/workspaces/format1.ogive", &error);
    if (!results)
        FAIL("%s", error.message);
    CHECK(results->len == 11);
    for (size_t s = 0; s < G_N_ELEMENTS(saved); s++)
        CHECK_NEAR(summary_of(named(results, saved[s].result), saved[s].figure), saved[s].value,
                   saved[s].tolerance);
    CHECK_TEXT(text_in(named(results, "r1"), "persons", "id", 4), "zoé");
    CHECK_NEAR(number_in(named(results, "m1"), "items", "a", 2), 1.707, 2e-3); /* as in mirt */
    CHECK(summary_of(operate("extend", NULL, named(results, "m3"), NULL, "draws=5"), "draws") == 45);
    CHECK_CONTAINS(test_shell("ogive journal tests/fixtures/workspaces/format1.ogive").out,
                   "d2 = ogive.read(d1, { rekey = \"q3=B\" })");
}

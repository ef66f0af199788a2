/* Fits recover the values that `simulate` drew from, as closely as their own standard errors promise. */
#include "support/banks.h"

static void check_recovery(struct result *simulation, struct result *anchor, const char *options)
{
    g_autofree char *seeded = g_strconcat(options, " seed=1", NULL);
    struct result *fit = operate("fit", NULL, simulation, anchor, seeded);
    CHECK_TEXT(fit->caution, NULL);
    struct recovery recovery = recovery_of(fit, simulation);
    CHECK(recovery.doubtful == 0);
    /* Among 200 honest errors, one passes 4 standard errors once in eighty fits. */
    if (recovery.worst > 4)
        FAIL("%s is %.1f standard errors from the truth", recovery.worst_name, recovery.worst);
    /* The errors are correlated through the scale, so their mean square varies more than a chi-square's. */
    double mean_square = recovery.squares / (double)recovery.parameters;
    if (mean_square < 0.3 || mean_square > 2.5)
        FAIL("the squared errors average %.2f of their variances", mean_square);
}

#define RECOVERS(name, type, design, options)                                                                \
    TEST(recovers_##name)                                                                                    \
    {                                                                                                        \
        check_recovery(operate("simulate", type, NULL, NULL, "seed=1 " design), NULL,                        \
                       "model=" type options);                                                               \
    }

#define HIGHER "structure=higher-order"

RECOVERS(rasch, "rasch", "variances=1.8 missing=0.2", "")
RECOVERS(2pl, "2pl", "persons=2000", "")
RECOVERS(3pl, "3pl", "persons=4000 slopes=1.2:2 difficulties=-1:1.5 guessing=0.15:0.25", "")
RECOVERS(partial_credit, "pcm", "items=8 difficulties=-1:1", "")
RECOVERS(generalized_partial_credit, "gpcm", "items=8 difficulties=-1:1", "")
RECOVERS(graded, "graded", "items=8 difficulties=-1:1 slopes=1:2", "")
RECOVERS(a_mixed_test, "2pl", "items=12 categories=2,2,3 persons=2000 difficulties=-1:1", "")
RECOVERS(higher_order_rasch, "rasch", HIGHER " items=8 loadings=0.8,0.7,0.6,0.5", " " HIGHER)
RECOVERS(higher_order_2pl, "2pl", HIGHER " items=6 persons=1500 slopes=1:2 loadings=0.8,0.7,0.6,0.5",
         " " HIGHER)
RECOVERS(a_quadratic_link, "rasch", HIGHER " items=8 persons=2000 loadings=1 loadings2=-0.25 residuals=0.8",
         " degree=2 " HIGHER)
RECOVERS(three_orders, "rasch",
         HIGHER " items=5 persons=1500 loadings=0.8 subtests=x/a,x/b,y/c,y/d,z/e,z/f difficulties=-1:1",
         " subtests=x/a=a_*,x/b=b_*,y/c=c_*,y/d=d_*,z/e=e_*,z/f=f_* " HIGHER)
RECOVERS(bifactor, "2pl",
         "structure=bifactor subtests=3 items=6 persons=3000 slopes=1:1.6 group_slopes=0.9:1.3",
         " structure=bifactor")
RECOVERS(testlet, "rasch", "structure=testlet items=8 residuals=0.8", " structure=testlet")
RECOVERS(a_rasch_mixture, "rasch", "classes=2 dif=1.5,-1.5 persons=1500", " classes=2 starts=3")
RECOVERS(a_2pl_mixture, "2pl", "classes=2 items=12 dif=1,-1 slopes=1:2 difficulties=-0.5:0.5 persons=4000",
         " classes=2 starts=3")
RECOVERS(a_higher_order_mixture_of_partial_credit, "pcm",
         HIGHER
         " subtests=3 items=4 categories=3 classes=2 dif=1,-1 difficulties=-0.5:0.5 loadings=0.8,0.7,0.6 "
         "persons=1500",
         " classes=2 starts=2 " HIGHER)
RECOVERS(
    crossed_classes, "rasch",
    HIGHER
    " subtests=3 items=8 classes=2 lower_classes=2 persons=3000 difficulties=-0.5:0.5 "
    "loadings=0.8,0.7,0.6,0.6,0.7,0.8 shares=0.4,0.3,0.2,0.1 dif=2,-2,2,-2,2,-2,2,-2,2,-2,2,-2,2,-2,2,"
    "-2,2,-2,2,-2,2,-2,2,-2,2,2,-2,-2,2,2,-2,-2,2,2,-2,-2,2,2,-2,-2,2,2,-2,-2,2,2,-2,-2,2,2,2,2,-2,-2,-2,-2,"
    "2,2,2,2,-2,-2,-2,-2,2,2,2,2,-2,-2,-2,-2",
    " classes=2 lower_classes=2 starts=12 " HIGHER)
RECOVERS(known_groups, "2pl", "groups=3 items=12 persons=2400 variances=1,1.5,0.7", " group=group")

TEST(recovers_a_new_population_through_anchors)
{
    struct result *simulation =
        operate("simulate", "2pl", NULL, NULL, "seed=2 persons=2000 means=0.7 variances=1.6");
    check_recovery(simulation, simulation, "model=2pl anchor_items=q05:q14");
}

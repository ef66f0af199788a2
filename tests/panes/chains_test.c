#include "support/drive.h"

#include "estimate/mcmc/chains.h"
#include "ops/fit/outcome.h"
#include "ops/fit/traces.h"
#include "panes/entries.h"
#include "support/operate.h"

static struct job_status status_of(const char *name)
{
    struct entry *entry = session_find(drive_session(), name);
    CHECK(entry);
    struct job_status status = job_status(entry->job);
    entry_release(entry);
    return status;
}

static struct result *result_of(const char *name)
{
    struct entry *entry = session_find(drive_session(), name);
    struct result *result = entry_result(entry);
    entry_release(entry);
    return result;
}

static void run_lsat(const char *classes, const char *draws)
{
    drive_open(100, 30, "lsat7");
    drive_press("2");
    drive_set_field("method", "Right");
    drive_set_field("seed", "Enter 1 Enter");
    drive_set_field("classes", classes);
    drive_set_field("draws", draws);
    drive_press("R");
}

THREADED_TEST(a_run_ends_with_its_verdict_and_its_worst_parameter_on_show)
{
    run_lsat("d", "d");
    const char *screen = drive_await("m1 finished");
    CHECK_CONTAINS(screen, "m1: CONVERGED");
    HELD_RESULT(result) = result_of("m1");
    const struct chains *chains = result_component(result, "chains");
    size_t worst = 0;
    while (chains->diagnostics[worst].rhat != chains->rhat_max)
        worst++;
    const char *views[] = {"trace, ", "density", "flat ranks", "autocorrelation"};
    for (size_t v = 0; v < G_N_ELEMENTS(views); v++, drive_press("v")) {
        g_autofree char *title = g_strdup_printf("%s: %s", chains->names[worst], views[v]);
        drive_await(title);
    }
    drive_press("v");
    drive_await(": against ");
    drive_press("v");
    CHECK_CONTAINS(drive_await("trace, "), "warm-up   kept");
    drive_press("o w");
    CHECK_LACKS(drive_await("chains overlaid"), "warm-up   kept");
    drive_press("3");
    drive_await("rhat_max");
    drive_close();
}

THREADED_TEST(a_run_is_paced_paused_extended_and_stopped)
{
    run_lsat("d", "Enter 9 9 9 9 9 Enter");
    drive_await("warm-up");
    drive_press("- -");
    CHECK(status_of("m1").pace == 10);
    drive_press("Space");
    CHECK_CONTAINS(drive_screen(), "lua> ogive.job(\"m1\"):pause()");
    CHECK_CONTAINS(drive_screen(), "m1 paused");
    drive_press("Space + +");
    CHECK_CONTAINS(drive_screen(), "lua> ogive.job(\"m1\"):pace(0)");
    CHECK(status_of("m1").state == JOB_RUNNING && status_of("m1").pace == 0);
    drive_await("Worst R-hat: 1.0");
    drive_type("e50\r");
    drive_await("m2 finished");
    CHECK(status_of("m1").state == JOB_STOPPED);
    HELD_RESULT(first) = result_of("m1");
    HELD_RESULT(second) = result_of("m2");
    const struct chains *before = result_component(first, "chains"),
                        *after = result_component(second, "chains");
    CHECK(after->iterations == MAX(before->iterations, before->warmup) + 50);
    drive_type("e99999\r");
    drive_await("m3 running");
    drive_press("^C");
    CHECK_CONTAINS(drive_await("m3 stopped after"), "Worst first");
    drive_close();
}

THREADED_TEST(with_classes_one_key_shows_the_raw_draws)
{
    run_lsat("Right", "Enter 2 0 Enter");
    CHECK_CONTAINS(drive_await("m1 finished"), "with a caution");
    drive_press("x");
    CHECK_CONTAINS(drive_await(", raw: trace"), "Worst first, raw");
    drive_press("x");
    CHECK_LACKS(drive_await("]: trace"), ", raw");
    drive_close();
}

static void start_run(const char *options, const char *awaited)
{
    struct request *request = request_with("mcmc", "lsat7", NULL, options);
    entry_release(session_start(drive_session(), request, "a test"));
    drive_press("4");
    drive_await(awaited);
}

/* The parameter that the verdict names is in the first row. */
static void check_worst_leads(const char *screen)
{
    const char *named = strstr(screen, "Worst: "), *heading = strstr(screen, " parameter  ");
    CHECK(named && heading);
    named += strlen("Worst: ");
    g_autofree char *name = g_strndup(named, strcspn(named, ",")), *row = g_strdup(strchr(heading, '\n') + 1);
    *strchr(row, '\n') = 0;
    *strstr(strstr(row, "] "), " ") = 0;
    CHECK_CONTAINS(row, name);
}

THREADED_TEST(a_replay_shows_the_rhat_of_a_run_that_stopped_there)
{
    drive_open(120, 30, NULL);
    start_run("model=2pl sampler=metropolis warmup=100 draws=300 seed=1", "m1: NOT CONVERGED");
    drive_press(", < < < < .");
    const char *screen = drive_await("replayed, 320 of 400, held");
    struct result *shorter =
        operate_on("mcmc", "lsat7", "model=2pl sampler=metropolis warmup=100 draws=220 seed=1");
    g_autofree char *rhat = g_strdup_printf("Worst R-hat: %.3f", summary_of(shorter, "rhat_max"));
    CHECK_CONTAINS(screen, rhat);
    check_worst_leads(screen);
    drive_press("+ + + b");
    CHECK_CONTAINS(drive_await("replayed, 1 of 400, held at 1000 a second"), "WARMING UP");
    drive_press("Space");
    CHECK_CONTAINS(drive_await("replayed, 400 of 400, held"), "NOT CONVERGED");
    drive_press("p");
    CHECK_LACKS(drive_await("m1: NOT CONVERGED"), "replayed");
    drive_close();
}

THREADED_TEST(the_trace_zooms_and_pans)
{
    drive_open(100, 30, NULL);
    start_run("warmup=100 draws=700 seed=1", "trace, ");
    CHECK_CONTAINS(drive_await("m1 finished"), "─600─");
    drive_press("i i i");
    CHECK_LACKS(drive_await("─40─"), "─120─");
    drive_press(") )");
    CHECK_LACKS(drive_await("─160─"), "─40─");
    drive_press("I I I");
    CHECK_LACKS(drive_await("warm-up   kept"), "─160─");
    drive_close();
}

THREADED_TEST(two_runs_stand_side_by_side)
{
    drive_open(100, 30, NULL);
    start_run("model=rasch sampler=metropolis draws=50 seed=1", "m1: NOT CONVERGED");
    drive_press("c");
    CHECK_CONTAINS(drive_screen(), "no other run");
    start_run("model=2pl draws=50 seed=1", "m2: NOT CONVERGED");
    drive_press("c");
    drive_type("/b[item1]\r");
    const char *screen = drive_await("m1, b[item1]: trace");
    CHECK_CONTAINS(screen, "m1 rhat");
    const char *title = strstr(screen, "m2, b[item1]: trace") + strlen("m2");
    g_autofree char *same_scale = g_strdup_printf("m1%.31s", title);
    CHECK_CONTAINS(screen, same_scale);
    drive_press("Esc");
    drive_type("/a[item1]\r");
    drive_await("m1 has no a[item1]");
    drive_press("c");
    CHECK_LACKS(drive_await("m2: NOT CONVERGED"), "m1 rhat");
    drive_close();
}

THREADED_TEST(the_pairs_plot_counts_the_divergences)
{
    drive_open(100, 30, NULL);
    start_run("classes=2 warmup=0 draws=30 seed=1", "m1: NOT CONVERGED");
    HELD_RESULT(result) = result_of("m1");
    g_autofree char *key = g_strdup_printf("x %.0f diverged", summary_of(result, "divergences"));
    drive_press("V");
    CHECK_CONTAINS(drive_await(": against "), key);
    drive_close();
}

TEST(a_live_trace_fills_its_axis_and_progress_never_falls)
{
    struct request *request =
        request_with("mcmc", "lsat7", NULL, "model=2pl sampler=metropolis max_draws=1500 seed=1");
    struct error error;
    void *state = mcmc_task.start(request, &error);
    struct progress progress = {0};
    for (double done = 0; mcmc_task.step(state, &progress, &error) == STEP_MORE;) {
        HELD_RESULT(snapshot) = mcmc_task.snapshot(state);
        if (!snapshot)
            continue;
        CHECK(progress.fraction > done && progress.fraction < 1);
        done = progress.fraction;
        const struct chains *chains = result_component(snapshot, "chains");
        struct plot *plot = plot_new();
        chains_plot(plot, chains, (struct chains_focus){.view = VIEW_TRACE});
        CHECK(chains->iterations < 12 || chains->iterations >= 0.8 * plot_range(plot, ALONG_X).high);
        plot_free(plot);
    }
    mcmc_task.free(state);
    request_free(request);
}

THREADED_TEST(a_derived_parameter_is_traced_and_replayed)
{
    drive_open(100, 30, NULL);
    start_run("draws=50 seed=1", "m1: NOT CONVERGED");
    drive_press("7");
    drive_type("m1:derive{ gap = function(p) return p['b[item2]'] - p['b[item1]'] end }\r");
    drive_await("r1 caution");
    drive_press("Esc 4");
    drive_await("gap: trace");
    drive_press(",");
    CHECK_CONTAINS(drive_await("r1 replayed, 199 of 200"), "gap: trace");
    drive_close();
}

THREADED_TEST(a_run_has_the_pace_from_its_first_step)
{
    drive_open(100, 30, NULL);
    drive_press("4 - - - -");
    struct entry *entry =
        session_add(drive_session(), request_with("mcmc", "lsat7", NULL, "seed=1"), "a test");
    CHECK(job_status(entry->job).pace == 1);
    job_stop(entry->job);
    job_run(entry->job);
    entry_release(entry);
    drive_close();
}

TEST(a_run_that_nobody_watched_has_a_curve_of_rhat)
{
    static const char walk[] = "model=2pl sampler=metropolis warmup=100 seed=1 draws=";
    g_autofree char *whole = g_strconcat(walk, "499", NULL), *part = g_strconcat(walk, "200", NULL);
    struct plot *plot = plot_new();
    chains_plot(plot, result_component(operate_on("mcmc", "lsat7", whole), "chains"),
                (struct chains_focus){.view = VIEW_RHAT});
    const struct series *line = plot_series(plot, 0);
    CHECK(line->count == 12 && line->x[5] == 300 && line->x[11] == 599);
    CHECK_NEAR(line->y[5], 3 + log10(summary_of(operate_on("mcmc", "lsat7", part), "rhat_max") - 1), 1e-9);
    plot_free(plot);
}

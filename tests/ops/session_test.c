#include "support/counting.h"
#include "support/test.h"

#include <poll.h>

static const char *const endless[] = {NULL}, *const brief[] = {"up_to", "3", NULL};

static struct result *await_result(struct session *session, struct entry *entry)
{
    while (!job_ended(entry->job))
        await_news(session);
    return job_result(entry->job);
}

static size_t count_entries(struct session *session)
{
    g_autoptr(GPtrArray) entries = session_entries(session);
    return entries->len;
}

THREADED_TEST(a_pane_s_job_is_named_and_written_down_with_the_seed_it_ran_with)
{
    struct session *session = session_new();
    CHECK(poll(&(struct pollfd){session_descriptor(session), POLLIN, 0}, 1, 0) == 0);
    struct entry *entry = session_start(session, counting_request("a.csv", brief), "the Model pane");
    struct result *result = await_result(session, entry);
    CHECK(table_number(result->summary, "counted", 0) == 3);
    g_autofree char *line = g_strdup_printf("m1 = ogive.count(\"a.csv\", { up_to = 3, seed = %s })",
                                            request_text(job_request(entry->job), "seed"));
    CHECK(session_journal_length(session) == 1);
    CHECK_TEXT(session_journal_at(session, 0).lua, line);
    CHECK_TEXT(session_journal_at(session, 0).origin, "the Model pane");
    result_release(result);
    entry_release(entry);
    session_free(session);
}

THREADED_TEST(stopped_jobs_keep_what_they_have_and_shutdown_ends_the_rest)
{
    struct session *session = session_new();
    struct entry *first = session_start(session, counting_request("a", endless), "test");
    struct entry *second = session_start(session, counting_request("b", endless), "test");
    job_pause(second->job, true);
    CHECK(session_stop_all(session) == 2);
    struct result *result = await_result(session, second);
    CHECK_TEXT(result->caution, "It was stopped.");
    result_release(result);
    session_remove(session, first);
    CHECK(!session_find(session, "m1"));
    entry_release(first);
    entry_release(second);
    entry_release(session_start(session, counting_request("c", endless), "test"));
    session_free(session);
}

static void run_as_script(struct session *session, int times)
{
    for (int i = 0; i < times; i++) {
        struct entry *entry = session_add(session, counting_request("a", brief), "test");
        job_run(entry->job);
        entry_release(entry);
    }
}

THREADED_TEST(a_loop_leaves_only_its_latest_results_and_never_displaces_earlier_work)
{
    struct session *session = session_new();
    run_as_script(session, 2);
    session_keep(session);
    entry_release(session_start(session, counting_request("a", brief), "test"));
    run_as_script(session, 500);
    CHECK(count_entries(session) == 3 + 12);
    const char *kept[] = {"m1", "m3", "m503"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        struct entry *entry = session_find(session, kept[i]);
        CHECK(entry);
        entry_release(entry);
    }
    CHECK(session_journal_length(session) == 1);
    session_free(session);
}

THREADED_TEST(a_table_is_made_off_the_asking_thread_and_wakes_it)
{
    struct session *session = session_new();
    struct entry *entry = session_start(session, counting_request("a", brief), "test");
    struct result *result = await_result(session, entry);
    CHECK(!session_table(session, result, "numbers"));
    const struct table *table;
    while (!(table = session_table(session, result, "numbers")))
        await_news(session);
    CHECK(table_number(table, "reached", 0) == 3);
    CHECK(!session_table(session, result, "no such table"));
    result_release(result);
    entry_release(entry);
    session_free(session);
}

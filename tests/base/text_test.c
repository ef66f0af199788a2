#include "base/text.h"
#include "support/test.h"

TEST(escapes_and_invalid_bytes_never_reach_the_terminal)
{
    g_autoptr(GString) out = g_string_new("");
    text_append_safe(out, "a\033[2Jb\xff\tå\xc2\x9b");
    CHECK_TEXT(out->str, "a\uFFFD[2Jb\uFFFD å\uFFFD");
}

TEST(width_counts_terminal_columns)
{
    CHECK(text_width("Fråga") == 5);
    CHECK(text_width("问题1") == 5);
    CHECK(text_width("e\u0301") == 1);
}

TEST(the_nearest_name_is_offered_only_when_it_is_near)
{
    const char *const names[] = {"model", "classes", "subtests", NULL};
    CHECK_TEXT(text_nearest("modle", names), "model");
    CHECK_TEXT(text_nearest("class", names), "classes");
    CHECK(text_nearest("tolerance", names) == NULL);
}

/* The test harness. Each test runs in a process of its own, from the top of the source tree. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

void test_register(const char *file, const char *name, void (*body)(void), bool threaded);
__attribute__((noreturn, format(printf, 3, 4))) void test_fail(const char *file, int line, const char *format,
                                                               ...);

#define TEST_OF_KIND(name, threaded)                                                                         \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        test_register(__FILE__, #name, name, threaded);                                                      \
    }                                                                                                        \
    static void name(void)

#define TEST(name) TEST_OF_KIND(name, false)
/* Runs under ThreadSanitizer as well. */
#define THREADED_TEST(name) TEST_OF_KIND(name, true)

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

#define CHECK_NEAR(actual, expected, tolerance)                                                              \
    do {                                                                                                     \
        double got_ = (actual), wanted_ = (expected);                                                        \
        if (!(fabs(got_ - wanted_) <= (tolerance)))                                                          \
            FAIL("%s is %.10g, not %.10g within %g", #actual, got_, wanted_, (double)(tolerance));           \
    } while (0)

#define CHECK_TEXT(actual, expected)                                                                         \
    do {                                                                                                     \
        const char *got_ = (actual), *wanted_ = (expected);                                                  \
        if (g_strcmp0(got_, wanted_) != 0)                                                                   \
            FAIL("%s is\n%s\nnot\n%s", #actual, got_ ? got_ : "NULL", wanted_ ? wanted_ : "NULL");           \
    } while (0)

#define CHECK_CONTAINS(actual, part)                                                                         \
    do {                                                                                                     \
        const char *got_ = (actual), *wanted_ = (part);                                                      \
        if (!got_ || !strstr(got_, wanted_))                                                                 \
            FAIL("%s lacks \"%s\":\n%s", #actual, wanted_, got_ ? got_ : "NULL");                            \
    } while (0)

/* A folder for this test alone, which is also its home folder and is removed afterwards. */
const char *test_folder(void);

/* Writes a file there and returns its path, which lasts until the test ends. */
const char *test_file(const char *name, const char *text);

struct outcome {
    int status;
    const char *out, *err;
};

/* Runs a shell command, in which `ogive` is the program built like these tests. */
__attribute__((format(printf, 1, 2))) struct outcome test_shell(const char *format, ...);

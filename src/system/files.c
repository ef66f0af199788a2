#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "system/files.h"

#include "system/target.h"

#include <sys/mman.h>

int64_t file_modified(const struct stat *status)
{
#ifdef __APPLE__
    struct timespec time = status->st_mtimespec;
#else
    struct timespec time = status->st_mtim;
#endif
    return (int64_t)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

char *file_of_program(void)
{
#ifdef ON_LINUX
    return g_file_read_link("/proc/self/exe", NULL);
#else
    return NULL;
#endif
}

FILE *stream_temporary(void)
{
#ifdef ON_LINUX
    int memory = memfd_create("ogive", MFD_CLOEXEC);
    if (memory >= 0)
        return fdopen(memory, "w+");
#endif
    return tmpfile();
}

/* Linux's C libraries have fopencookie, and those of macOS and the BSDs have funopen. */
#ifdef __linux__
static ssize_t write_sink(void *cookie, const char *text, size_t size)
#else
static int write_sink(void *cookie, const char *text, int size)
#endif
{
    const struct stream_sink *sink = cookie;
    sink->take(sink->context, text, size);
    return size;
}

FILE *stream_to(struct stream_sink *sink)
{
#ifdef __linux__
    FILE *stream = fopencookie(sink, "w", (cookie_io_functions_t){.write = write_sink});
#else
    FILE *stream = funopen(sink, NULL, write_sink, NULL, NULL);
#endif
    setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

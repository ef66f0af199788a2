/* What systems spell differently about files and streams. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* In microseconds since 1970. */
int64_t file_modified(const struct stat *status);

/* The running program's own file, or NULL where the system does not tell. The caller frees it. */
char *file_of_program(void);

/* For writing and reading back. It has a descriptor and no name, and is in memory if the system can do that.
 */
FILE *stream_temporary(void);

struct stream_sink {
    void (*take)(void *context, const char *text, size_t size);
    void *context;
};

/* An unbuffered stream that hands what is written to it to the sink, which outlives it. */
FILE *stream_to(struct stream_sink *sink);

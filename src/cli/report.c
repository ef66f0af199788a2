#include "cli/report.h"

#include "base/text.h"
#include "store/readable.h"

#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double QUIET_SECONDS = 0.3;

void report(const char *label, const char *text)
{
    g_autoptr(GString) line = g_string_new("ogive: ");
    if (label)
        g_string_append_printf(line, "%s: ", label);
    readable_lines(line, text);
    fflush(stdout);
    fprintf(stderr, "%s\n", line->str);
}

enum status report_error(const struct error *error)
{
    report(NULL, error->message);
    return error->usage ? STATUS_USAGE : STATUS_FAILED;
}

void report_progress(struct job *job, G_GNUC_UNUSED void *context)
{
    struct job_status status = job_status(job);
    struct winsize size;
    if (status.seconds < QUIET_SECONDS || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;
    g_autoptr(GString) line = g_string_new("");
    if (status.state < JOB_DONE) {
        g_string_printf(line, "%s %.0f s  ", job_request(job)->operation->name, status.seconds);
        if (!isnan(status.progress.fraction))
            g_string_append_printf(line, "%.0f%%  ", 100 * status.progress.fraction);
        text_append_safe(line, status.progress.text);
    }
    /* Spaces wipe the line on any terminal. The last column stays empty, or the line would wrap. */
    size_t width = size.ws_col > 1 ? size.ws_col - 1U : 79;
    while (text_width(line->str) > width)
        g_string_truncate(line, g_utf8_prev_char(line->str + line->len) - line->str);
    fprintf(stderr, "\r%s%*s\r", line->str, (int)(width - text_width(line->str)), "");
}

enum status report_flush(enum status status)
{
    /* A reader that has closed the pipe has all it wants. */
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    report("the output cannot be written", g_strerror(errno));
    return STATUS_FAILED;
}

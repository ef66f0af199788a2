#include "base/error.h"

#include <glib.h>
#include <gsl/gsl_errno.h>
#include <stdarg.h>
#include <stdio.h>

/* GSL would abort where it can return a code. This serves every program that is built from the core. */
__attribute__((constructor)) static void let_gsl_fail(void)
{
    gsl_set_error_handler_off();
}

__attribute__((format(printf, 3, 0))) static void set(struct error *error, bool usage, const char *format,
                                                      va_list arguments)
{
    /* Through a copy, since the arguments may include the old message. */
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_strlcpy(error->message, message, sizeof error->message);
    error->usage = usage;
}

bool fail(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, false, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_usage(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, true, format, arguments);
    va_end(arguments);
    return false;
}

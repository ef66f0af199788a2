#include <gsl/gsl_errno.h>

int main(void)
{
    gsl_set_error_handler_off();
    return 0;
}

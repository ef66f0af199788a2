#define PASS_VARIANT pass_double
#include "model/pass/pass.h"

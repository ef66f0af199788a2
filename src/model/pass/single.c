#define PASS_VARIANT pass_single
#define PASS_SINGLE
#include "model/pass/pass.h"

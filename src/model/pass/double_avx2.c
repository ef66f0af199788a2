#define PASS_VARIANT pass_double_avx2
#include "model/pass/pass.h"

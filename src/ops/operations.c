/* The operation table. A new operation is a file and a row here. */
#include "ops/operation.h"

const struct operation *const operations[] = {
    NULL,
};

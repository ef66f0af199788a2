#include "panes/data/data.h"

const struct pane *const panes[] = {
    &data_pane,
    NULL,
};

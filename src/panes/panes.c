#include "panes/panes.h"

const struct pane *const panes[] = {
    &data_pane,
    &results_pane,

    &lua_pane,
    NULL,
};

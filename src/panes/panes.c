#include "panes/panes.h"

const struct pane *const panes[] = {
    &data_pane, &model_pane, &results_pane, &chains_pane, &path_pane, &cat_pane, &lua_pane, NULL,
};

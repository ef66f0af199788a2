/* The panes. A new one is a file or folder, a name here and a row in panes.c. */
#pragma once

#include "panes/pane.h"

extern const struct pane data_pane, model_pane, results_pane, chains_pane, path_pane, cat_pane, lua_pane;

/* Goes to the CAT pane, which takes over the lesson. */
struct lesson;
void cat_pane_teach(struct workbench *workbench, struct lesson *lesson);

/* In order; ends with NULL. */
extern const struct pane *const panes[];

/* What the files of the Model pane share. */
#pragma once

#include "panes/form.h"
#include "panes/inquiry.h"
#include "panes/model/subtests.h"
#include "panes/pane.h"

struct setup {
    struct workbench *workbench;
    struct form form;
    struct subtests subtests;
    char *last_subtest; /* the latest name typed, to offer again */
    struct inquiry plan;
    bool run_wanted; /* as soon as the data and the plan are in */
    size_t planned;  /* the form's count of changes when the plan was asked for */
};

/* The form's data, or NULL. */
const struct dataset *setup_dataset(const struct setup *setup);

extern const struct action setup_actions[], form_actions[], subtest_actions[];

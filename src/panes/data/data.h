#pragma once

#include "panes/pane.h"

extern const struct pane data_pane;

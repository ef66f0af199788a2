/* The pictures of a run of chains. */
#pragma once

#include "estimate/mcmc/chains.h"
#include "ops/picture.h"

/* In the order of `chains_pictures`. */
enum view { VIEW_TRACE, VIEW_DENSITY, VIEW_RANK, VIEW_AUTOCORRELATION, VIEW_RHAT, VIEW_COUNT };

struct chains_focus {
    enum view view;
    size_t parameter;
    bool raw, overlaid, without_warmup;
    int columns, rows; /* of the glyphs that it must fit in, or 0 for paper */
};

/* Returns a heading for its box, which lasts as long as the plot. */
const char *chains_plot(struct plot *plot, const struct chains *chains, struct chains_focus focus);

extern const struct picture_maker chains_pictures[];

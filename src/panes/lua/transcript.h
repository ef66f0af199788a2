/* The console's box: what has been printed, and under it the line being typed. */
#pragma once

#include "screen/grid.h"
#include "script/console.h"

/* Starts as {0}, which follows the latest output. */
struct transcript {
    size_t back; /* rows scrolled */
    size_t last; /* the latest line when the scrolling began, so that new output does not move the view */
    int height;  /* as last drawn */
};

/* Positive goes back in time. */
void transcript_scroll(struct transcript *transcript, int rows);

/* `progress` is a line about the running job, or empty. */
void transcript_draw(struct transcript *transcript, struct console *console, const char *progress,
                     struct area inside);

/* A page to draw lines, shapes and text on, which becomes an SVG, PDF or PNG file, or pixels for a screen.
 * Lengths are in points, rightwards and downwards from the top left corner. */
#pragma once

#include "base/error.h"

#include <glib.h>

enum medium { MEDIUM_SVG, MEDIUM_PDF, MEDIUM_PNG };

struct spot {
    double x, y;
};

struct frame {
    double left, top, right, bottom;
};

/* The colour of a pen is INK_SERIES plus its number. */
enum { INK_PAPER, INK_TEXT, INK_FAINT, INK_GRID, INK_CAUTION, INK_SERIES, MAX_INKS = INK_SERIES + 7 };

struct palette {
    size_t inks;           /* pens past the last start again from the first */
    guint32 rgb[MAX_INKS]; /* 0xRRGGBB */
};

/* Row after row of 0xRRGGBB, under a top byte that means nothing. */
struct pixels {
    int width, height;
    guint32 *rgb;
};

struct ink {
    size_t colour;       /* one of the palette's */
    double width;        /* of a line; 0 fills the shape */
    double transparency; /* 0 hides what lies under it, and 1 is invisible */
    double dashes[4];    /* on, off, on, off, as far as they are given */
};

struct lettering {
    double size;
    size_t colour;
    struct spot
        anchor;  /* the part of the text that is placed: {0, 0} is its top left, {1, 1} its bottom right */
    double room; /* if not 0, longer text is cut short, or with `wraps` folded */
    bool wraps, bold, upright; /* upright text reads from the bottom up */
};

struct paper;

/* One page is open at a time: another thread waits here. The file's bytes are appended to `out`. */
struct paper *paper_open(enum medium medium, struct spot size, GString *out, struct error *error);
/* The same, but it draws in `out`, with so many pixels to a point. */
struct paper *paper_open_screen(struct pixels out, double scale, const struct palette *palette,
                                struct error *error);
bool paper_is_screen(const struct paper *paper);
bool paper_close(struct paper *paper, struct error *error);

/* Joins the spots, leaving a gap at any that is not finite. */
void paper_line(struct paper *paper, const struct spot *spots, size_t count, struct ink ink);
void paper_polygon(struct paper *paper, const struct spot *spots, size_t count, struct ink ink);
void paper_rectangle(struct paper *paper, struct frame frame, struct ink ink);
void paper_circle(struct paper *paper, struct spot centre, double radius, struct ink ink);

/* Keeps all drawing inside `frame`, or with NULL frees it. */
void paper_clip(struct paper *paper, const struct frame *frame);

/* The width and height of the text as it reads. NULL has neither. */
struct spot paper_measure(struct paper *paper, const char *text, struct lettering lettering);
/* Writes it, and returns the same. */
struct spot paper_write(struct paper *paper, struct spot at, const char *text, struct lettering lettering);

#define PANGO_VERSION_MIN_REQUIRED PANGO_VERSION_1_50
#define PANGO_VERSION_MAX_ALLOWED PANGO_VERSION_1_50
#include "plot/paper.h"

#include "base/text.h"
#include "system/library.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <pango/pangocairo.h>
#include <pthread.h>

/* Linking these would cost every run of the program time and memory, so the first figure loads them. */
static const char LIBRARY[] = "pangocairo-1.0";

/* clang-format off */
#define CAIRO_FUNCTIONS(F) \
    F(arc) F(clip) F(close_path) F(create) F(destroy) F(fill) F(font_options_create) F(font_options_destroy) \
    F(font_options_set_antialias) F(font_options_set_hint_metrics) F(font_options_set_hint_style) \
    F(get_target) F(image_surface_create) F(image_surface_create_for_data) F(line_to) F(move_to) \
    F(new_path) F(paint) F(pdf_surface_create_for_stream) \
    F(rectangle) F(reset_clip) F(restore) F(rotate) F(save) F(scale) F(set_dash) F(set_line_cap) \
    F(set_line_join) F(set_line_width) F(set_source_rgba) F(status) F(status_to_string) F(stroke) \
    F(surface_destroy) F(surface_write_to_png_stream) F(svg_surface_create_for_stream) \
    F(svg_surface_set_document_unit) F(translate)
#define PANGO_FUNCTIONS(F) \
    F(cairo_context_set_font_options) F(cairo_font_map_new) F(cairo_show_layout) \
    F(context_set_round_glyph_positions) F(font_description_free) F(font_description_from_string) \
    F(font_description_set_absolute_size) F(font_map_create_context) F(layout_get_size) F(layout_new) \
    F(layout_set_ellipsize) F(layout_set_font_description) F(layout_set_text) F(layout_set_width) \
    F(layout_set_auto_dir) F(layout_set_wrap)
/* clang-format on */

#define CAIRO_POINTER(name) __typeof__(cairo_##name) *(name);
#define PANGO_POINTER(name) __typeof__(pango_##name) *(name);
#define CAIRO_ROW(name) {"cairo_" #name, (void **)&cairo.name},
#define PANGO_ROW(name) {"pango_" #name, (void **)&pango.name},

static struct {
    CAIRO_FUNCTIONS(CAIRO_POINTER)
} cairo;

static struct {
    PANGO_FUNCTIONS(PANGO_POINTER)
} pango;

static const struct library_symbol symbols[] = {CAIRO_FUNCTIONS(CAIRO_ROW) PANGO_FUNCTIONS(PANGO_ROW)};

static const double PIXELS_PER_POINT = 300 / 72.0;
/* cairo's coordinates overflow not far beyond this. */
static const double FARTHEST = 1e5;
/* In spots. The time that cairo takes over a line grows with the square of its crossings. */
enum { LONGEST_STROKE = 256 };
#define TYPEFACE "Liberation Sans,Arial,sans-serif"

/* The layout keeps the fonts from one page to the next. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static PangoLayout *layout;

struct paper {
    cairo_t *context;
    enum medium medium;
    GString *out; /* NULL for a screen */
    struct palette palette;
};

/* The pens are Okabe and Ito's palette for colour-blind readers, less its yellow, which is faint on white. */
static const struct palette PRINT = {MAX_INKS,
                                     {0xFFFFFF, 0x1F2328, 0x59616B, 0xE6E8EB, 0xB3261E, 0x0072B2, 0xD55E00,
                                      0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x333333}};

#ifdef __SANITIZE_ADDRESS__
/* Fontconfig links its settings by offsets, which the leak checker cannot follow. */
#pragma GCC visibility push(default)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#pragma GCC visibility pop
#endif

#ifdef __SANITIZE_THREAD__
/* Pango hands fonts between its own threads under GLib's locks, which ThreadSanitizer cannot see. */
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);

const char *__tsan_default_suppressions(void)
{
    return "race:libfontconfig.so\nrace:libpangoft2\nrace:paper_write";
}
#endif

static bool load(struct error *error)
{
    const char *fault = library_open(LIBRARY, 0, symbols, G_N_ELEMENTS(symbols));
    if (fault)
        return fail(error, "Figures need Pango and cairo (on Debian, install libpangocairo-1.0-0): %s.",
                    fault);
    /* Without hinting, text takes the same room at every resolution. */
    PangoContext *context = pango.font_map_create_context(pango.cairo_font_map_new());
    cairo_font_options_t *options = cairo.font_options_create();
    cairo.font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo.font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo.font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango.cairo_context_set_font_options(context, options);
    cairo.font_options_destroy(options);
    pango.context_set_round_glyph_positions(context, false);
    layout = pango.layout_new(context);
    pango.layout_set_auto_dir(layout, false);
    pango.layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    return true;
}

static cairo_status_t append(void *out, const unsigned char *bytes, unsigned size)
{
    g_string_append_len(out, (const char *)bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *make_surface(enum medium medium, struct spot size, GString *out)
{
    if (medium == MEDIUM_PDF)
        return cairo.pdf_surface_create_for_stream(append, out, size.x, size.y);
    if (medium == MEDIUM_PNG)
        return cairo.image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(size.x * PIXELS_PER_POINT),
                                          (int)lround(size.y * PIXELS_PER_POINT));
    cairo_surface_t *surface = cairo.svg_surface_create_for_stream(append, out, size.x, size.y);
    cairo.svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    return surface;
}

static void set_colour(struct paper *paper, size_t ink, double transparency)
{
    size_t pens = paper->palette.inks - INK_SERIES;
    guint32 rgb = paper->palette.rgb[ink < INK_SERIES ? ink : INK_SERIES + (ink - INK_SERIES) % pens];
    cairo.set_source_rgba(paper->context, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0,
                          1 - transparency);
}

static bool take_turn(struct error *error)
{
    pthread_mutex_lock(&lock);
    if (layout || load(error))
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

/* Takes over the surface. */
static struct paper *begin(struct paper paper, cairo_surface_t *surface, double scale)
{
    paper.context = cairo.create(surface);
    cairo.surface_destroy(surface);
    cairo.scale(paper.context, scale, scale);
    cairo.set_line_join(paper.context, CAIRO_LINE_JOIN_ROUND);
    cairo.set_line_cap(paper.context, CAIRO_LINE_CAP_ROUND);
    set_colour(&paper, INK_PAPER, 0);
    cairo.paint(paper.context);
    return g_memdup2(&paper, sizeof paper);
}

struct paper *paper_open(enum medium medium, struct spot size, GString *out, struct error *error)
{
    if (!take_turn(error))
        return NULL;
    return begin((struct paper){.medium = medium, out, PRINT}, make_surface(medium, size, out),
                 medium == MEDIUM_PNG ? PIXELS_PER_POINT : 1);
}

struct paper *paper_open_screen(struct pixels out, double scale, const struct palette *palette,
                                struct error *error)
{
    if (!take_turn(error))
        return NULL;
    cairo_surface_t *surface =
        cairo.image_surface_create_for_data((unsigned char *)out.rgb, CAIRO_FORMAT_RGB24, out.width,
                                            out.height, out.width * (int)sizeof *out.rgb);
    return begin((struct paper){.palette = *palette}, surface, scale);
}

bool paper_is_screen(const struct paper *paper)
{
    return !paper->out;
}

bool paper_close(struct paper *paper, struct error *error)
{
    cairo_status_t status = cairo.status(paper->context);
    if (status == CAIRO_STATUS_SUCCESS && paper->medium == MEDIUM_PNG)
        status = cairo.surface_write_to_png_stream(cairo.get_target(paper->context), append, paper->out);
    cairo.destroy(paper->context);
    g_free(paper);
    pthread_mutex_unlock(&lock);
    return status == CAIRO_STATUS_SUCCESS ||
           fail(error, "The figure cannot be drawn: %s.", cairo.status_to_string(status));
}

static void apply(struct paper *paper, struct ink ink)
{
    cairo_t *context = paper->context;
    int dashes = 0;
    while (dashes < (int)G_N_ELEMENTS(ink.dashes) && ink.dashes[dashes] > 0)
        dashes++;
    set_colour(paper, ink.colour, ink.transparency);
    cairo.set_line_width(context, ink.width);
    cairo.set_dash(context, ink.dashes, dashes, 0);
    (ink.width > 0 ? cairo.stroke : cairo.fill)(context);
}

static void trace(cairo_t *context, const struct spot *spots, size_t count)
{
    bool joined = false;
    for (const struct spot *spot = spots; spot < spots + count; spot++) {
        bool finite = isfinite(spot->x) && isfinite(spot->y);
        if (finite)
            (joined ? cairo.line_to : cairo.move_to)(context, CLAMP(spot->x, -FARTHEST, FARTHEST),
                                                     CLAMP(spot->y, -FARTHEST, FARTHEST));
        joined = finite;
    }
}

void paper_line(struct paper *paper, const struct spot *spots, size_t count, struct ink ink)
{
    for (size_t first = 0; first < count; first += LONGEST_STROKE) {
        trace(paper->context, spots + first, MIN(count - first, LONGEST_STROKE + 1));
        apply(paper, ink);
    }
}

void paper_polygon(struct paper *paper, const struct spot *spots, size_t count, struct ink ink)
{
    trace(paper->context, spots, count);
    cairo.close_path(paper->context);
    apply(paper, ink);
}

void paper_rectangle(struct paper *paper, struct frame frame, struct ink ink)
{
    const struct spot corners[] = {{frame.left, frame.top},
                                   {frame.right, frame.top},
                                   {frame.right, frame.bottom},
                                   {frame.left, frame.bottom}};
    paper_polygon(paper, corners, G_N_ELEMENTS(corners), ink);
}

void paper_circle(struct paper *paper, struct spot centre, double radius, struct ink ink)
{
    cairo.arc(paper->context, centre.x, centre.y, radius, 0, 2 * M_PI);
    apply(paper, ink);
}

void paper_clip(struct paper *paper, const struct frame *frame)
{
    cairo.reset_clip(paper->context);
    if (!frame)
        return;
    cairo.rectangle(paper->context, frame->left, frame->top, frame->right - frame->left,
                    frame->bottom - frame->top);
    cairo.clip(paper->context);
}

struct spot paper_measure(G_GNUC_UNUSED struct paper *paper, const char *text, struct lettering lettering)
{
    if (!text)
        return (struct spot){0, 0};
    PangoFontDescription *font =
        pango.font_description_from_string(lettering.bold ? TYPEFACE " Bold" : TYPEFACE);
    pango.font_description_set_absolute_size(font, lettering.size * PANGO_SCALE);
    pango.layout_set_font_description(layout, font);
    pango.font_description_free(font);
    g_autoptr(GString) safe = g_string_new("");
    text_append_safe(safe, text);
    pango.layout_set_text(layout, safe->str, -1);
    pango.layout_set_width(layout, lettering.room > 0 ? (int)(lettering.room * PANGO_SCALE) : -1);
    pango.layout_set_ellipsize(layout, lettering.wraps ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
    int width, height;
    pango.layout_get_size(layout, &width, &height);
    return (struct spot){(double)width / PANGO_SCALE, (double)height / PANGO_SCALE};
}

struct spot paper_write(struct paper *paper, struct spot at, const char *text, struct lettering lettering)
{
    struct spot size = paper_measure(paper, text, lettering);
    if (!text)
        return size;
    cairo_t *context = paper->context;
    cairo.save(context);
    cairo.translate(context, at.x, at.y);
    cairo.rotate(context, lettering.upright ? -M_PI / 2 : 0);
    cairo.move_to(context, -size.x * lettering.anchor.x, -size.y * lettering.anchor.y);
    set_colour(paper, lettering.colour, 0);
    pango.cairo_show_layout(context, layout);
    cairo.new_path(context);
    cairo.restore(context);
    return size;
}

/* What the Path pane shows at its cursor. */
#include "panes/path/parts.h"

#include "base/text.h"
#include "ops/fit/tables.h"
#include "screen/plot_view.h"

#include <math.h>

enum { SCALE_WIDTH = 4, FIGURE_WIDTH = 6, MAX_CHANGES_NAMED = 2, FIRST_CRITERION_PEN = 2 };

static const struct path *path_in(const struct explorer *explorer)
{
    return explorer->selection->path;
}

static bool is_zero(const struct path *path, size_t stop, size_t effect)
{
    return path_space_effect(path->space, path->stop[stop].x, effect) == 0;
}

static int longer_lasting_first(const void *a, const void *b, void *lives)
{
    double first = ((const double *)lives)[*(const size_t *)a],
           second = ((const double *)lives)[*(const size_t *)b];
    return (first < second) - (first > second);
}

void explorer_order_effects(struct explorer *explorer)
{
    const struct path *path = path_in(explorer);
    size_t effects = path->space->effects;
    g_autofree double *life = g_new0(double, effects);
    explorer->order = g_renew(size_t, explorer->order, effects);
    for (size_t e = 0; e < effects; e++) {
        explorer->order[e] = e;
        /* Of those that end together, the larger comes first. */
        for (size_t s = 0; s < path->stops; s++)
            if (!is_zero(path, s, e))
                life[e] = (double)s + tanh(fabs(path_space_effect(path->space, path->stop[s].x, e)) / 10);
    }
    g_qsort_with_data(explorer->order, (int)effects, sizeof *explorer->order, longer_lasting_first, life);
    cursor_set_count(&explorer->effects, effects);
}

static struct path_focus focus_in(const struct explorer *explorer, struct area inside)
{
    const struct path_space *space = path_in(explorer)->space;
    size_t effect = explorer->order[explorer->effects.at];
    return (struct path_focus){explorer->stop, space->threshold[effect / space->pairs].item, explorer->alone,
                               .columns = inside.width - SCALE_WIDTH - 1, inside.height - 1};
}

/* Colour means direction: one for harder, and one for easier. */
static size_t pen_of_effect(double value)
{
    return value > 0;
}

static void colour_by_direction(struct plot *plot)
{
    for (size_t s = 0; s < plot->series->len; s++) {
        struct series *series = &g_array_index(plot->series, struct series, s);
        struct range range = range_of(series->y, series->count);
        series->pen = pen_of_effect(range.low + range.high);
    }
}

static void click_lambda(void *state, G_GNUC_UNUSED size_t index, double across)
{
    struct explorer *explorer = state;
    struct range range = explorer->lambdas;
    explorer_move_to(explorer,
                     path_nearest(path_in(explorer), range.low + across * (range.high - range.low)));
}

/* With each scale at one width, the plots' lambdas line up. */
static void draw_plot(struct explorer *explorer, struct plot *plot, const char *picture, struct area inside)
{
    plot_credit(plot, explorer->result, picture,
                picture ? arena_printf(&plot->arena, "#%zu", explorer->stop + 1) : NULL);
    plot->terse = true;
    plot->axis[ALONG_Y].columns = SCALE_WIDTH;
    frame_title(inside, ROLE_HEADING, "%s", plot->title);
    struct area data = plot_view_draw(plot, inside);
    if (!plot->tagged) {
        explorer->lambdas = plot_range(plot, ALONG_X);
        data.height++; /* with the axis */
        grid_add_target((struct target){data, .click = click_lambda, explorer});
        plot_view_draw_keys(plot, inside);
    }
    plot_free(plot);
}

void explorer_draw_paths(void *state, struct area inside)
{
    struct explorer *explorer = state;
    struct plot *plot = plot_new();
    struct path_focus focus = focus_in(explorer, inside);
    /* On paper there is room to name them all. */
    if (inside.grid->take_plot && !focus.alone)
        focus.item = SIZE_MAX;
    (explorer->profiles ? path_plot_profiles : path_plot_effects)(plot, path_in(explorer), focus);
    if (!explorer->profiles)
        colour_by_direction(plot);
    draw_plot(explorer, plot, explorer->profiles ? "difficulties" : focus.alone ? NULL : "path", inside);
    frame_footer(inside, "lambda %g, %zu of %zu", explorer_stop(explorer)->lambda, explorer->stop + 1,
                 path_in(explorer)->stops);
}

void explorer_draw_criteria(void *state, struct area inside)
{
    struct explorer *explorer = state;
    const struct path *path = path_in(explorer);
    struct plot *plot = plot_new();
    path_plot_criteria(plot, path, focus_in(explorer, inside));
    /* Each key says how far above its lowest that criterion is here. */
    for (size_t criterion = 0, s = 0; criterion < CRITERIA; criterion++) {
        if (path_best(path, criterion) == SIZE_MAX)
            continue;
        struct series *line = &g_array_index(plot->series, struct series, s++);
        line->pen = FIRST_CRITERION_PEN + criterion;
        line->label =
            arena_printf(&plot->arena, "%s +%.1f", line->label, path_excess(path, criterion, explorer->stop));
    }
    frame_footer(inside, "df %zu", explorer_stop(explorer)->df);
    draw_plot(explorer, plot, "criteria", inside);
}

/* Takes a column off the right of `line`. */
static void draw_figure(struct area *line, enum role role, const char *text)
{
    area_print_right(area_take_right(line, MAX(FIGURE_WIDTH, (int)text_width(text) + 1)), 0, role, text);
}

static void draw_number(struct area *line, enum role role, double number)
{
    char text[CELL_SIZE];
    g_snprintf(text, sizeof text, "%.2f", number);
    draw_figure(line, role, text);
}

static const struct resampling *bootstrap_here(const struct explorer *explorer)
{
    return explorer->stop == explorer->selection->stop ? explorer->selection->bootstrap : NULL;
}

static void draw_effect(const struct explorer *explorer, size_t effect, double largest, struct area line)
{
    SCRATCH(scratch);
    const struct path_space *space = path_in(explorer)->space;
    double value = path_space_effect(space, explorer_stop(explorer)->x, effect);
    enum role role = value == 0 ? ROLE_FAINT : ROLE_TEXT;
    if (bootstrap_here(explorer)) {
        struct bootstrapped found = bootstrap_effect(bootstrap_here(explorer), effect);
        draw_number(&line, role, found.p_boot);
        area_take_right(&line, 1);
        draw_number(&line, role, found.se);
    } else {
        struct area bar = area_take_right(&line, line.width / 3 + 1);
        g_autoptr(GString) text = g_string_new(" ");
        int side = bar.width / 2 - 1;
        glyphs_append_signed_bar(text, value / largest, side);
        area_print(bar, 0, 0, role_of_series(pen_of_effect(value)), text->str);
        area_put(bar, side + 1, 0, ROLE_BORDER, U'│');
    }
    draw_figure(&line, role, value == 0 ? "·" : arena_printf(&scratch, "%+.2f", value));
    area_print(line, 0, 0, role, effect_name(space, effect, &scratch));
}

void explorer_draw_effects(void *state, struct area inside)
{
    SCRATCH(scratch);
    struct explorer *explorer = state;
    const struct path_space *space = path_in(explorer)->space;
    const struct stop *stop = explorer_stop(explorer);
    frame_title(inside, stop->converged ? ROLE_HEADING : ROLE_ERROR, "At %g: %zu effect%s%s", stop->lambda,
                stop->nonzero, text_plural(stop->nonzero), stop->converged ? "" : ", not converged");
    struct area rows = inside, heading = area_take_top(&rows, 1);
    if (bootstrap_here(explorer)) {
        draw_figure(&heading, ROLE_FAINT, "p_boot");
        draw_figure(&heading, ROLE_FAINT, "se");
        draw_figure(&heading, ROLE_FAINT, "effect");
    } else if (space->of_loadings) {
        area_print(heading, CURSOR_MARGIN, 0, ROLE_FAINT, "item:trait, and the slope");
    } else if (space->pairs == 1) {
        int x = area_print(heading, 0, 0, role_of_series(pen_of_effect(-1)), "- easier ");
        x = area_print(heading, x, 0, role_of_series(pen_of_effect(1)), "+ harder");
        area_printf(heading, x, 0, ROLE_FAINT, " for %s", class_name(space->model, 1, &scratch));
    } else {
        area_print(heading, CURSOR_MARGIN, 0, ROLE_FAINT, "item[class]; + is harder");
    }
    double largest = 1;
    for (size_t e = 0; e < space->effects; e++)
        largest = CLAMP(fabs(path_space_effect(space, stop->x, e)), largest, ENDLESS_EFFECT);
    size_t end = cursor_fit(&explorer->effects, rows);
    for (size_t row = explorer->effects.top; row < end; row++)
        draw_effect(explorer, explorer->order[row], largest, cursor_row(&explorer->effects, row));
    cursor_draw(&explorer->effects);
    cursor_draw_position(&explorer->effects, inside);
}

void explorer_draw_classes(void *state, struct area inside)
{
    SCRATCH(scratch);
    const struct explorer *explorer = state;
    const struct path *path = path_in(explorer);
    const struct model *model = path->space->model;
    double *cells = ARENA_NEW(&scratch, double, model->cells);
    path_space_cells(path->space, explorer_stop(explorer)->x, cells);
    frame_title(inside, ROLE_HEADING, "%s: share, mean, SD", model->group ? "Groups" : "Classes");
    for (size_t g = 0; g < model->classes; g++, cells += model->slots) {
        struct area line = area_part(inside, 0, (int)g, inside.width, 1);
        draw_number(&line, ROLE_TEXT, sqrt(cells[trait_slot(0) + SLOT_VARIANCE]));
        draw_number(&line, ROLE_TEXT, cells[trait_slot(0) + SLOT_MEAN]);
        draw_number(&line, ROLE_TEXT,
                    model->group ? group_share(path->search->layout, g) : cells[SHARE_SLOT]);
        area_print(line, 0, 0, explorer->profiles ? role_of_series(g) : ROLE_TEXT,
                   class_name(model, g, &scratch));
    }
    if ((int)model->classes > inside.height)
        frame_footer(inside, "zoom for all %zu", model->classes);
}

size_t explorer_next_change(const struct explorer *explorer, int direction)
{
    const struct path *path = path_in(explorer);
    for (size_t s = explorer->stop + direction; s < path->stops; s += direction)
        for (size_t e = 0; e < path->space->effects; e++)
            if (is_zero(path, s, e) != is_zero(path, explorer->stop, e))
                return s;
    return SIZE_MAX;
}

/* Names the effects that are zero at one of two stops and not at the other. */
static void append_changed(GString *out, const struct explorer *explorer, size_t zero, size_t other,
                           const char *verb)
{
    SCRATCH(scratch);
    const struct path *path = path_in(explorer);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const size_t *e = explorer->order; e < explorer->order + path->space->effects; e++)
        if (is_zero(path, zero, *e) && !is_zero(path, other, *e))
            g_ptr_array_add(names, (void *)effect_name(path->space, *e, &scratch));
    if (names->len == 0)
        return;
    g_string_append(out, out->len ? "; " : "");
    if (explorer->cramped && names->len > 1)
        g_string_append_printf(out, "%u", names->len);
    else
        text_append_list(out, (const char *const *)names->pdata, names->len, MAX_CHANGES_NAMED);
    g_string_append_printf(out, " %s%s", verb, names->len == 1 ? "s" : "");
}

void explorer_write_changes(void *state, struct prose *prose)
{
    const struct explorer *explorer = state;
    prose_title(prose, ROLE_HEADING, "What changes next");
    for (int direction = -1; direction <= 1; direction += 2) {
        size_t next = explorer_next_change(explorer, direction);
        g_autoptr(GString) text = g_string_new(next == SIZE_MAX ? "nothing" : "");
        if (next != SIZE_MAX) {
            append_changed(text, explorer, explorer->stop, next, "enter");
            append_changed(text, explorer, next, explorer->stop, "leave");
            g_string_append_printf(text, " at" NO_BREAK "%g", path_in(explorer)->stop[next].lambda);
        }
        prose_add_labelled(prose, ROLE_KEY, direction < 0 ? "← " : "→ ", ROLE_TEXT, text->str);
    }
}

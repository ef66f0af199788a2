#include "panes/chains/plot_box.h"

#include "screen/plot_view.h"

struct chosen_plot {
    struct plot_choice choice;
    struct plot *plot;
    const char *heading;
};

/* The picture by which `plot` draws the same from the result, or NULL. */
static const char *picture_of(struct chains_focus focus)
{
    return focus.zoom.end || focus.partner ? NULL
           : !focus.raw                    ? chains_pictures[focus.view].name
           : focus.view == VIEW_TRACE      ? "raw_trace"
                                           : NULL;
}

static void make_plot(void *parcel)
{
    struct chosen_plot *chosen = parcel;
    const struct plot_choice *choice = &chosen->choice;
    struct chains_focus focus = choice->focus;
    focus.beside = choice->beside ? result_component(choice->beside, "chains") : NULL;
    chosen->plot = plot_new();
    chosen->heading = chains_plot(chosen->plot, result_component(choice->result, "chains"), focus);
    const char *picture = picture_of(focus);
    plot_credit(chosen->plot, choice->result, picture,
                picture ? arena_printf(&chosen->plot->arena, "#%zu", focus.parameter + 1) : NULL);
}

static void free_plot(void *parcel)
{
    struct chosen_plot *chosen = parcel;
    plot_free(chosen->plot);
    result_release(chosen->choice.result);
    result_release(chosen->choice.beside);
    g_free(chosen);
}

static bool is_current(const struct chosen_plot *chosen, struct plot_choice choice)
{
    struct chains_focus made = chosen->choice.focus, wanted = choice.focus;
    return chosen->choice.result == choice.result && chosen->choice.beside == choice.beside &&
           made.columns == wanted.columns && made.rows == wanted.rows && made.view == wanted.view &&
           made.parameter == wanted.parameter && made.partner == wanted.partner && made.raw == wanted.raw &&
           made.overlaid == wanted.overlaid && made.without_warmup == wanted.without_warmup &&
           made.zoom.first == wanted.zoom.first && made.zoom.end == wanted.zoom.end;
}

void plot_box_draw(struct plot_box *box, struct plot_choice choice, const char *run, struct area inside)
{
    static const struct background_kind kind = {make_plot, .free = free_plot};
    struct chosen_plot *made = background_collect(&box->background);
    if (made) {
        g_clear_pointer(&box->shown, free_plot);
        box->shown = made;
    }
    choice.focus.columns = inside.width;
    choice.focus.rows = inside.height;
    if (!background_is_pending(&box->background) && !(box->shown && is_current(box->shown, choice))) {
        result_hold(choice.result);
        result_hold(choice.beside);
        struct chosen_plot wanted = {.choice = choice};
        background_send(&box->background, &kind, g_memdup2(&wanted, sizeof wanted));
    }
    if (box->shown) {
        frame_title(inside, ROLE_HEADING, "%s%s%s", run ?: "", run ? ", " : "", box->shown->heading);
        plot_view_draw(box->shown->plot, inside);
    }
}

void plot_box_clear(struct plot_box *box)
{
    background_cancel(&box->background);
    g_clear_pointer(&box->shown, free_plot);
}

#include "panes/results/picture_box.h"

#include "screen/plot_view.h"

struct chosen_picture {
    struct picture_choice choice;
    struct plot *plot;
};

static void make_picture(void *parcel)
{
    struct chosen_picture *chosen = parcel;
    struct picture_choice choice = chosen->choice;
    chosen->plot =
        result_picture(choice.result, choice.maker->name, choice.table, choice.row, &(struct error){0});
}

static void free_picture(void *parcel)
{
    struct chosen_picture *chosen = parcel;
    plot_free(chosen->plot);
    result_release(chosen->choice.result);
    g_free(chosen);
}

static bool is_like(const struct chosen_picture *chosen, struct picture_choice choice)
{
    return chosen && chosen->choice.result == choice.result && chosen->choice.maker == choice.maker;
}

/* A running study's last picture stays up until the next is ready. */
static bool is_earlier(const struct chosen_picture *chosen, struct picture_choice choice)
{
    return chosen && chosen->choice.maker->name == choice.maker->name &&
           g_str_equal(chosen->choice.result->kind, "study");
}

static bool is_current(const struct chosen_picture *chosen, struct picture_choice choice)
{
    return is_like(chosen, choice) && (!choice.maker->by_row || (chosen->choice.table == choice.table &&
                                                                 chosen->choice.row == choice.row));
}

void picture_box_draw(struct picture_box *box, struct picture_choice choice, struct area inside)
{
    static const struct background_kind kind = {make_picture, .free = free_picture};
    struct chosen_picture *made = background_collect(&box->background);
    if (made) {
        g_clear_pointer(&box->shown, free_picture);
        box->shown = made;
    }
    if (!background_is_pending(&box->background) && !is_current(box->shown, choice)) {
        result_hold(choice.result);
        background_send(&box->background, &kind,
                        g_memdup2(&(struct chosen_picture){.choice = choice}, sizeof(struct chosen_picture)));
    }
    const struct plot *plot =
        is_like(box->shown, choice) || is_earlier(box->shown, choice) ? box->shown->plot : NULL;
    frame_title(inside, ROLE_HEADING, "%s", plot && plot->title ? plot->title : choice.maker->help);
    if (plot)
        plot_view_draw(plot, inside);
    else
        area_print(inside, 0, 0, ROLE_FAINT,
                   background_is_pending(&box->background) ? "Working it out…" : "There is nothing to draw.");
}

void picture_box_clear(struct picture_box *box)
{
    background_cancel(&box->background);
    g_clear_pointer(&box->shown, free_picture);
}

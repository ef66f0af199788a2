#include "panes/data/inventory.h"

#include "panes/entries.h"

static struct inventory_row row_at(const struct inventory *inventory, size_t index)
{
    return g_array_index(inventory->rows, struct inventory_row, index);
}

struct inventory_row inventory_chosen(const struct inventory *inventory)
{
    return inventory->rows ? row_at(inventory, inventory->cursor.at) : (struct inventory_row){0};
}

static void add_heading(GArray *rows, const char *heading)
{
    if (rows->len > 0)
        g_array_append_vals(rows, &(struct inventory_row){.heading = ""}, 1);
    g_array_append_vals(rows, &(struct inventory_row){.heading = heading}, 1);
}

static void add_entries(GArray *rows, const char *heading, const GPtrArray *entries, bool data)
{
    for (size_t i = 0, added = 0; i < entries->len; i++) {
        if (entry_is_data(entries->pdata[i]) != data)
            continue;
        if (added++ == 0)
            add_heading(rows, heading);
        g_array_append_vals(rows, &(struct inventory_row){.entry = entries->pdata[i]}, 1);
    }
}

/* Moves off a heading in the direction of travel. The first row is a heading and the last is not. */
static void settle(struct inventory *inventory)
{
    struct cursor *cursor = &inventory->cursor;
    bool rising = cursor->at < inventory->settled;
    while (rising && cursor->at > 0 && inventory_chosen(inventory).heading)
        cursor->at--;
    while (inventory_chosen(inventory).heading)
        cursor->at++;
    cursor->top = MIN(cursor->top, cursor->at - 1);
    inventory->settled = cursor->at;
}

void inventory_update(struct inventory *inventory, struct session *session)
{
    if (inventory->rows)
        settle(inventory);
    struct inventory_row wanted = inventory_chosen(inventory);
    GPtrArray *entries = session_entries(session);
    GArray *rows = g_array_new(false, false, sizeof(struct inventory_row));
    add_entries(rows, "DATA", entries, true);
    add_entries(rows, "RESULTS", entries, false);
    add_heading(rows, "EXAMPLES");
    for (const struct catalog_entry *example = catalog; example->name; example++)
        g_array_append_vals(rows, &(struct inventory_row){.example = example}, 1);
    for (size_t i = 0; i < rows->len; i++) {
        struct inventory_row row = g_array_index(rows, struct inventory_row, i);
        if (row.entry && entry_is_data(row.entry) && row.entry->number > inventory->newest) {
            inventory->newest = row.entry->number;
            wanted = row;
        }
        if (!row.heading && row.entry == wanted.entry && row.example == wanted.example)
            inventory->settled = inventory->cursor.at = i;
    }
    inventory_clear(inventory);
    inventory->rows = rows;
    inventory->entries = entries;
    cursor_set_count(&inventory->cursor, rows->len);
    settle(inventory);
}

void inventory_choose(struct inventory *inventory, const struct entry *entry)
{
    for (size_t i = 0; i < inventory->rows->len; i++)
        if (row_at(inventory, i).entry == entry)
            inventory->settled = inventory->cursor.at = i;
}

void inventory_clear(struct inventory *inventory)
{
    g_clear_pointer(&inventory->rows, g_array_unref);
    g_clear_pointer(&inventory->entries, g_ptr_array_unref);
}

static void draw_entry(const struct entry *entry, bool in_use, struct area line)
{
    enum role role;
    const char *state = entry_state(entry, &role);
    if (!entry_is_data(entry) || job_status(entry->job).state != JOB_DONE)
        line.width = area_print_right(line, 0, role, state) - 1;
    else if (in_use)
        line.width = area_print_right(line, 0, ROLE_GOOD, "●") - 1;
    g_autofree char *edit = entry_edit(entry);
    area_printf(line, 0, 0, ROLE_TEXT, "%s %s", entry->name, edit ? edit : entry_label(entry));
}

void inventory_draw(struct inventory *inventory, const struct entry *data_in_use, struct area inside)
{
    size_t end = cursor_fit(&inventory->cursor, inside);
    for (size_t i = inventory->cursor.top; i < end; i++) {
        struct inventory_row row = row_at(inventory, i);
        struct area line = cursor_row(&inventory->cursor, i);
        if (row.heading)
            area_print(inside, 0, line.y - inside.y, ROLE_FAINT, row.heading);
        else if (row.example)
            area_print(line, 0, 0, ROLE_TEXT, row.example->name);
        else
            draw_entry(row.entry, row.entry == data_in_use, line);
    }
    cursor_draw(&inventory->cursor);
    if (end < inventory->rows->len)
        frame_footer(inside, "%zu more ↓", inventory->rows->len - end);
}

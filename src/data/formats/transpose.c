/* Files with a row for each item and a column for each person. */
#include "data/formats/builder.h"
#include "data/formats/formats.h"
#include "data/formats/reshape.h"

#include <string.h>

/* With more rows than this, a first column of numbers that all differ numbers the items. */
enum { FEWEST_NUMBERED = 5 };

static void put_column(struct builder *builder, const struct sheet *sheet, size_t c, bool headed,
                       bool of_names)
{
    const struct sheet_column *column = &sheet->column[c];
    const char *name = of_names ? "id" : column->unnamed ? "" : column->name;
    if (headed)
        builder_put(builder, 0, name, strlen(name));
    for (size_t row = 0; row < sheet->rows; row++) {
        const struct value *value = sheet_value(column, row);
        struct value *copy = builder_put(builder, headed + row, value->text, strlen(value->text));
        if (copy)
            copy->missing |= value->missing;
    }
    builder_end_row(builder);
}

static bool holds_names(const struct sheet *sheet, size_t c, bool or_numbers)
{
    struct profile profile = sheet_profile(&sheet->column[c]);
    return profile.distinct == sheet->rows && (profile.numbers < profile.filled || or_numbers);
}

int transposed_names_column(const struct sheet *sheet, enum rules rules)
{
    if (holds_names(sheet, 0, sheet->rows > FEWEST_NUMBERED))
        return 0;
    size_t last = sheet->columns - 1;
    return rules >= RULES_BY_EVIDENCE && holds_names(sheet, last, false) ? (int)last : -1;
}

struct sheet *reshape_transposed(const struct sheet *sheet, enum rules rules, struct error *error)
{
    int names = transposed_names_column(sheet, rules);
    bool headed = !sheet->column[names > 0 ? 0 : sheet->columns - 1].unnamed;
    g_autofree char *format = g_strconcat(sheet->format, "; transposed", NULL);
    g_autofree char *header = names < 0 ? g_strdup("none") : g_strdup_printf("%d", names + 1);
    struct builder builder = builder_start(sheet_new(sheet->name, format, "column"), error);
    /* The names go first, wherever they were. */
    for (size_t n = 0; n < sheet->columns && !builder.failed; n++) {
        size_t c = (n + MAX(names, 0)) % sheet->columns;
        builder.line = c + 1;
        put_column(&builder, sheet, c, headed, (int)c == names);
    }
    struct sheet *turned = builder_finish(&builder, NULL);
    for (size_t r = 0; turned && r < sheet->remarks->len; r++)
        sheet_remark(turned, "%s", (const char *)sheet->remarks->pdata[r]);
    return layout_settle(turned, NULL, &(struct file_options){.header = header}, error);
}

#include "data/formats.h"

#include "base/text.h"
#include "data/builder.h"
#include "data/catalog.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const off_t LARGEST_FILE = (off_t)4 << 30;

static bool fail_to_open(const char *name, int cause, struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct catalog_entry *entry = catalog; entry->name; entry++)
        g_ptr_array_add(names, (void *)entry->name);
    g_ptr_array_add(names, NULL);
    const char *nearest = cause == ENOENT ? text_nearest(name, (const char *const *)names->pdata) : NULL;
    if (nearest)
        return fail(error, "There is no file %s. Did you mean the bundled dataset %s?", name, nearest);
    return fail(error, "%s cannot be read: %s.", name, g_strerror(cause));
}

static bool is_readable(FILE *file, const char *name, struct error *error)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode))
        return fail(error, "%s is a folder. Name a file in it.", name);
    if (status.st_size > LARGEST_FILE)
        return fail(error, "%s is larger than the limit of 4 GB. Read a sample of it.", name);
    return true;
}

struct sheet *sheet_open(const char *name, const struct file_options *options, struct error *error)
{
    if (strcmp(name, "-") == 0)
        return csv_read(stdin, "standard input", options, error);
    const struct bundled *bundled = catalog_file(name);
    FILE *file = bundled ? fmemopen((void *)bundled->bytes, bundled->size, "r") : fopen(name, "re");
    if (!file) {
        fail_to_open(name, errno, error);
        return NULL;
    }
    struct sheet *sheet = is_readable(file, name, error) ? csv_read(file, name, options, error) : NULL;
    fclose(file);
    return sheet;
}

struct sheet *sheet_from_table(const struct table *table, const char *name, struct error *error)
{
    if (!table->rows || !table->columns) {
        fail(error, "%s is empty.", name);
        return NULL;
    }
    struct builder builder = builder_start(sheet_new(name, "a table", "row"), error);
    for (size_t row = 0; row < table->rows && !builder.failed; row++, builder.line++) {
        for (size_t c = 0; c < table->columns; c++) {
            const struct column *column = table->column[c];
            const char *text = column->texts && column->texts[row] ? column->texts[row] : "";
            if (column->numbers)
                builder_put_number(&builder, c, column->numbers[row]);
            else
                builder_put(&builder, c, text, strlen(text));
        }
        builder_end_row(&builder);
    }
    struct sheet *sheet = builder_finish(&builder, NULL);
    for (size_t c = 0; sheet && c < sheet->columns; c++)
        sheet->column[c].name = sheet_printf(sheet, "%s", table->column[c]->name);
    return sheet;
}

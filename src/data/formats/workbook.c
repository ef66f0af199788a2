#include "data/formats/workbook.h"

#include "base/text.h"
#include "data/formats/foreign.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 1 << 16, LONGEST_TAG = 1 << 22, DEEPEST = 64, MAX_SHEETS = 1000, WIDEST_PADDING = 30 };
enum { MAX_STYLES = 1 << 20 };
static const zip_uint64_t LARGEST_PART = (zip_uint64_t)2 << 30;

struct scan {
    XML_Parser parser;
    const struct xml_handler *handler;
    void *context;
    GString *text;
    int depth;
    zip_int64_t since_tag; /* bytes fed since an element last opened */
    bool gathering, phonetic, refused;
    bool escaped; /* the text may hold the likes of _x000D_ */
};

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(*attributes), name) == 0)
            return attributes[1];
    return "";
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct scan *scan = context;
    name = local_name(name);
    scan->since_tag = 0;
    if (++scan->depth > DEEPEST)
        XML_StopParser(scan->parser, false);
    /* Some programs write a cell's text both as a value and inline. */
    if (scan->handler->holder && (strcmp(name, scan->handler->holder) == 0 || strcmp(name, "is") == 0))
        g_string_truncate(scan->text, 0);
    scan->phonetic |= strcmp(name, "rPh") == 0;
    scan->gathering = (name[0] == 'v' || name[0] == 't') && !name[1] && !scan->phonetic;
    if (scan->handler->open)
        scan->handler->open(scan->context, name, attributes);
}

/* _x000D_ stands for a character that XML cannot hold, and _x005F_ for the underscore that would start one.
 */
static void unescape(GString *text)
{
    enum { ESCAPE = 7 };
    char *to = text->str;
    for (const char *at = text->str; *at;) {
        bool escape =
            g_str_has_prefix(at, "_x") && strspn(at + 2, "0123456789ABCDEFabcdef") == 4 && at[6] == '_';
        gunichar c = escape ? strtoul(at + 2, NULL, 16) : 0;
        if (c && g_unichar_validate(c)) {
            to += g_unichar_to_utf8(c, to);
            at += ESCAPE;
        } else {
            *to++ = *at++;
        }
    }
    g_string_truncate(text, to - text->str);
}

static void close_element(void *context, const char *name)
{
    struct scan *scan = context;
    name = local_name(name);
    scan->depth--;
    scan->gathering = false;
    scan->phonetic &= strcmp(name, "rPh") != 0;
    if (scan->escaped && strcmp(name, scan->handler->holder) == 0) {
        unescape(scan->text);
        scan->escaped = false;
    }
    if (scan->handler->close && !scan->refused && !scan->handler->close(scan->context, name, scan->text)) {
        scan->refused = true;
        XML_StopParser(scan->parser, false);
    }
}

static void gather(void *context, const char *text, int length)
{
    struct scan *scan = context;
    if (!scan->gathering || !scan->handler->holder || scan->text->len > LONGEST_CELL)
        return;
    g_string_append_len(scan->text, text, length);
    scan->escaped |= memchr(text, '_', length) != NULL;
}

/* Some programs on Windows divide the folders of an archive by backslashes. */
static zip_int64_t find_part(const struct workbook *book, const char *path)
{
    if (!path)
        return -1;
    g_autofree char *backward = g_strdelimit(g_strdup(path), "/", '\\');
    zip_int64_t index = zip_name_locate(book->zip, path, ZIP_FL_NOCASE);
    return index >= 0 ? index : zip_name_locate(book->zip, backward, ZIP_FL_NOCASE);
}

static zip_uint64_t part_size(const struct workbook *book, const char *path)
{
    zip_stat_t status;
    zip_int64_t index = find_part(book, path);
    return index >= 0 && zip_stat_index(book->zip, index, 0, &status) == 0 ? status.size : 0;
}

/* The parser holds an unfinished tag whole, so one that never ends would fill the memory. */
static bool feed(struct scan *scan, zip_file_t *file, zip_uint64_t size)
{
    XML_Parser parser = scan->parser;
    for (zip_int64_t got = 1; got > 0; size -= got) {
        void *block = XML_GetBuffer(parser, BLOCK);
        got = block ? zip_fread(file, block, BLOCK) : -1;
        if (got < 0 || (zip_uint64_t)got > size || (scan->since_tag += got) > LONGEST_TAG ||
            XML_ParseBuffer(parser, (int)got, got == 0) != XML_STATUS_OK)
            return false;
    }
    return true;
}

bool workbook_scan(const struct workbook *book, const char *path, const struct xml_handler *handler,
                   void *context, struct error *error)
{
    zip_uint64_t size = part_size(book, path);
    if (size > LARGEST_PART)
        return fail(error, "%s unpacks to more than the limit of 2 GB. Save the sheet as CSV.", book->name);
    zip_file_t *file = size ? zip_fopen_index(book->zip, find_part(book, path), 0) : NULL;
    if (!file)
        return fail(error,
                    "%s is not an xlsx workbook, or is damaged: it lacks %s. Save it again as xlsx or CSV.",
                    book->name, path ? path : "a sheet");
    g_autoptr(GString) text = g_string_new("");
    struct scan scan = {XML_ParserCreate(NULL), handler, context, .text = text};
    XML_SetUserData(scan.parser, &scan);
    XML_SetElementHandler(scan.parser, open_element, close_element);
    XML_SetCharacterDataHandler(scan.parser, gather);
    bool whole = feed(&scan, file, size);
    XML_ParserFree(scan.parser);
    zip_fclose(file);
    return whole || (!scan.refused &&
                     fail(error, "%s is damaged in %s. Save it again as xlsx or CSV.", book->name, path));
}

struct contents {
    struct workbook *book;
    struct error *error;
    const char *main_path, *shared_path, *styles_path;
    GHashTable *unplaced; /* by relation: the number of a sheet that has no path yet */
    GHashTable *formats;  /* by id: the struct cell_style of a format that the workbook defines */
    bool in_cell_styles, from_1904;
};

static const char *keep_text(struct workbook *book, const char *text)
{
    return g_string_chunk_insert(book->strings, text);
}

static void note_sheet(void *context, const char *element, const char **attributes)
{
    struct contents *contents = context;
    struct workbook *book = contents->book;
    const char *from_1904 = xml_attribute(attributes, "date1904");
    contents->from_1904 |= *from_1904 == '1' || *from_1904 == 't';
    if (strcmp(element, "sheet") != 0 || book->sheets->len == MAX_SHEETS)
        return;
    struct worksheet sheet = {keep_text(book, xml_attribute(attributes, "name")),
                              .hidden = g_str_has_suffix(xml_attribute(attributes, "state"), "idden")};
    g_hash_table_insert(contents->unplaced, (void *)keep_text(book, xml_attribute(attributes, "id")),
                        GUINT_TO_POINTER(book->sheets->len));
    g_array_append_val(book->sheets, sheet);
}

static void note_main_part(void *context, G_GNUC_UNUSED const char *element, const char **attributes)
{
    struct contents *contents = context;
    if (!g_str_has_suffix(xml_attribute(attributes, "Type"), "/officeDocument"))
        return;
    g_autofree char *path = g_canonicalize_filename(xml_attribute(attributes, "Target"), "/");
    contents->main_path = keep_text(contents->book, path + 1);
}

/* The path of `name` from the folder of the workbook's main part. */
static const char *beside_main(const struct contents *contents, const char *name)
{
    g_autofree char *main = g_strconcat("/", contents->main_path, NULL), *folder = g_path_get_dirname(main);
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return keep_text(contents->book, path + 1);
}

static void note_relation(void *context, const char *element, const char **attributes)
{
    struct contents *contents = context;
    struct workbook *book = contents->book;
    if (strcmp(element, "Relationship") != 0)
        return;
    const char *type = xml_attribute(attributes, "Type"), *target = xml_attribute(attributes, "Target");
    if (g_str_has_suffix(type, "/sharedStrings"))
        contents->shared_path = beside_main(contents, target);
    if (g_str_has_suffix(type, "/styles"))
        contents->styles_path = beside_main(contents, target);
    gpointer index;
    if (!g_hash_table_steal_extended(contents->unplaced, xml_attribute(attributes, "Id"), NULL, &index))
        return;
    struct worksheet *sheet = &g_array_index(book->sheets, struct worksheet, GPOINTER_TO_UINT(index));
    sheet->path = beside_main(contents, target);
    sheet->hidden |= g_str_has_suffix(type, "/chartsheet"); /* it has no cells */
}

static bool add_shared(void *context, const char *element, const GString *text)
{
    struct contents *contents = context;
    if (strcmp(element, "si") == 0)
        g_ptr_array_add(contents->book->shared, (void *)keep_text(contents->book, text->str));
    return contents->book->shared->len <= MAX_ROWS ||
           fail(contents->error, "%s holds more than the limit of %d texts.", contents->book->name, MAX_ROWS);
}

static void note_style(void *context, const char *element, const char **attributes)
{
    struct contents *contents = context;
    const char *format = xml_attribute(attributes, "numFmtId"),
               *code = xml_attribute(attributes, "formatCode");
    /* Formats for conditional styles come later, and may use the same ids. */
    if (strcmp(element, "numFmt") == 0 && !contents->in_cell_styles) {
        bool pads = !code[strspn(code, "0")] && strlen(code) <= WIDEST_PADDING;
        struct cell_style style = {pads ? (int)strlen(code) : 0,
                                   calendar_of_xlsx(code, 0, contents->from_1904)};
        g_hash_table_insert(contents->formats, g_strdup(format), g_memdup2(&style, sizeof style));
    }
    contents->in_cell_styles |= strcmp(element, "cellXfs") == 0;
    if (!contents->in_cell_styles || strcmp(element, "xf") != 0 || contents->book->styles->len == MAX_STYLES)
        return;
    const struct cell_style *defined = g_hash_table_lookup(contents->formats, format);
    struct cell_style built_in = {0, calendar_of_xlsx(NULL, strtoul(format, NULL, 10), contents->from_1904)};
    g_array_append_vals(contents->book->styles, defined ? defined : &built_in, 1);
}

static bool scan_if_there(struct contents *contents, const char *path, struct xml_handler handler)
{
    return !part_size(contents->book, path) ||
           workbook_scan(contents->book, path, &handler, contents, contents->error);
}

/* Many formats are zip archives, and most can be told by what they hold. */
static bool check_is_workbook(const struct contents *contents)
{
    enum { PARTS_TO_TRY = 200 };
    const struct workbook *book = contents->book;
    if (part_size(book, contents->main_path) && !g_str_has_suffix(contents->main_path, ".bin") &&
        !g_str_has_prefix(contents->main_path, "word/"))
        return true;
    const char *part;
    for (size_t p = 0; p < PARTS_TO_TRY && (part = zip_get_name(book->zip, p, 0)); p++)
        if (!foreign_check_part(book->name, part, contents->error))
            return false;
    return fail(contents->error,
                "%s is a zip archive, but not an xlsx workbook. Unpack it, and name a file in it.",
                book->name);
}

static bool read_contents(struct contents *contents)
{
    if (!scan_if_there(contents, "_rels/.rels", (struct xml_handler){.open = note_main_part}) ||
        !check_is_workbook(contents))
        return false;
    g_autofree char *base = g_path_get_basename(contents->main_path);
    g_autofree char *relations = g_strdup_printf("_rels/%s.rels", base);
    return scan_if_there(contents, contents->main_path, (struct xml_handler){.open = note_sheet}) &&
           workbook_scan(contents->book, beside_main(contents, relations),
                         &(struct xml_handler){.open = note_relation}, contents, contents->error) &&
           scan_if_there(contents, contents->shared_path, (struct xml_handler){NULL, add_shared, "si"}) &&
           scan_if_there(contents, contents->styles_path, (struct xml_handler){.open = note_style});
}

static zip_t *open_zip(FILE *file)
{
    int copy = dup(fileno(file));
    zip_t *zip = zip_fdopen(copy, 0, NULL);
    if (!zip && copy >= 0)
        close(copy);
    return zip;
}

bool workbook_open(struct workbook *book, FILE *file, const char *name, struct error *error)
{
    *book = (struct workbook){name,
                              open_zip(file),
                              g_string_chunk_new(4096),
                              g_array_new(false, false, sizeof(struct worksheet)),
                              g_ptr_array_new(),
                              g_array_new(false, false, sizeof(struct cell_style))};
    if (!book->zip)
        return fail(error,
                    "%s is not a whole xlsx workbook. It may have been cut short; save or copy it again.",
                    name);
    g_autoptr(GHashTable) formats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) unplaced = g_hash_table_new(g_str_hash, g_str_equal);
    return read_contents(
        &(struct contents){book, error, "xl/workbook.xml", .unplaced = unplaced, .formats = formats});
}

void workbook_close(struct workbook *book)
{
    if (book->zip)
        zip_discard(book->zip);
    g_string_chunk_free(book->strings);
    g_array_free(book->sheets, true);
    g_ptr_array_free(book->shared, true);
    g_array_free(book->styles, true);
}

const struct worksheet *workbook_choose(const struct workbook *book, const char *wanted, struct error *error)
{
    const struct worksheet *sheets = (const struct worksheet *)book->sheets->data;
    size_t count = book->sheets->len;
    zip_uint64_t largest = 0;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (size_t s = 0; s < count; s++) {
        largest = MAX(largest, sheets[s].hidden ? 0 : part_size(book, sheets[s].path));
        names[s] = sheets[s].name;
    }
    for (size_t s = 0; s < count; s++)
        if (wanted ? g_ascii_strcasecmp(wanted, names[s]) == 0
                   : !sheets[s].hidden && 2 * part_size(book, sheets[s].path) >= largest)
            return &sheets[s];
    double number;
    if (wanted && text_to_number(wanted, &number) && number >= 1 && number <= (double)count)
        return &sheets[(size_t)number - 1];
    g_autoptr(GString) list = g_string_new("");
    text_append_list(list, names, count, 20);
    fail(error, "%s has no sheet %s. Its sheets are: %s.", book->name, wanted ? wanted : "to be seen",
         list->str);
    return NULL;
}

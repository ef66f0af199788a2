#include "store/markup.h"

#include <string.h>

/* An underscore inside a word is no mark-up, and names are full of them. A colon or an at sign could
 * make a link, an emoji or a citation. */
static void escape_markdown(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool inside = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        bool special = *at == '_'   ? !inside
                       : *at == ':' ? at[1] && at[1] != ' '
                                    : !!strchr("\\`*[]|~$^@#{}", *at);
        if (*at == '<' || *at == '&')
            g_string_append(out, *at == '<' ? "&lt;" : "&amp;");
        else
            g_string_append_c(special ? g_string_append_c(out, '\\') : out, *at);
    }
}

static const struct markup markdown = {escape_markdown, "| ", " | ", " |\n", "-", "&lt;", "inf"};

static void write_markdown_table(struct sink *sink, const struct table *table)
{
    if (table->columns == 0) {
        g_string_append(sink->text, "None.\n");
        return;
    }
    markup_append_header(sink->text, &markdown, table);
    for (size_t c = 0; c < table->columns; c++)
        g_string_append(sink->text, table->column[c]->texts ? "|:--" : "|--:");
    g_string_append(sink->text, "|\n");
    markup_write_rows(sink, &markdown, table);
}

static void append_paragraph(GString *out, const char *start, const char *text)
{
    markup_append_text(g_string_append(out, start), &markdown, text);
    g_string_append(out, "\n\n");
}

static void write_markdown(struct sink *sink, const struct document *document)
{
    const struct result *result = document->result;
    if (!document->chosen)
        append_paragraph(sink->text, "# ", result->title);
    if (result->caution)
        append_paragraph(sink->text, "**Caution:** ", result->caution);
    for (size_t n = 0; !document->chosen && n < result->notes->len; n++)
        append_paragraph(sink->text, "Note: ", result->notes->pdata[n]);
    if (!document->chosen)
        write_markdown_table(sink, result->summary);
    for (size_t t = 0; t < document->count; t++) {
        if (!document->chosen)
            append_paragraph(sink->text, "\n## ", document->tables[t].name);
        write_markdown_table(sink, document->tables[t].table);
    }
}

const struct format markdown_format = {"markdown", HOLDS_TABLES, write_markdown, .ending = "md"};

#include "reading.h"

#include <readstat.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char WORKBOOK[] = "tests/fixtures/workbook.xlsx";

TEST(a_workbook_is_read_past_its_cover_and_title)
{
    struct result *data = READ(WORKBOOK);
    CHECK_TEXT(scores_in(data), scores_in(READ(CASE("base"))));
    CHECK_TEXT(roles_in(data), "iIIIIIIIIt");
    CHECK_TEXT(dataset_in(data)->id[0], "0001");
    CHECK_TEXT(dataset_in(data)->item[0].name, "q01");
    CHECK_CONTAINS(notes_in(data), "the sheet \"Scores\"");
}

TEST(another_sheet_is_chosen_by_name_or_number_and_absent_cells_are_blank)
{
    CHECK_TEXT(scores_in(READ(WORKBOOK, "sheet", "gaps")), "1.0 ... 01. .01");
    CHECK_TEXT(scores_in(EDIT(READ(WORKBOOK), "sheet", "3")), "1.0 ... 01. .01");
    CHECK_CONTAINS(REFUSAL(WORKBOOK, "sheet", "Marks"), "About, Scores and Gaps");
}

TEST(a_damaged_workbook_is_refused)
{
    const char *cut = test_file("cut.xlsx", "");
    CHECK(test_shell("head -c 9000 %s > %s", WORKBOOK, cut).status == 0);
    CHECK_CONTAINS(REFUSAL(cut), "cut short");
    CHECK_CONTAINS(REFUSAL(test_file("old.xls", "\xD0\xCF\x11\xE0 and so on")), "Save it as plain xlsx");
}

typedef readstat_error_t package_writer(readstat_writer_t *writer, void *context, long rows);

static ssize_t write_bytes(const void *bytes, size_t size, void *file)
{
    return (ssize_t)fwrite(bytes, 1, size, file);
}

/* The second person's last answer is the package's own kind of declared missing value. */
static const char *package_file(const char *name, package_writer *begin)
{
    static const double cells[][3] = {{1, 1, 0}, {2, 0, 9}, {2, NAN, 1}, {1, 1, 1}};
    const char *path = test_file(name, "");
    bool spss = begin == readstat_begin_writing_sav || begin == readstat_begin_writing_por;
    readstat_writer_t *writer = readstat_writer_init();
    readstat_set_data_writer(writer, write_bytes);
    readstat_label_set_t *labels =
        readstat_add_label_set(writer, spss ? READSTAT_TYPE_DOUBLE : READSTAT_TYPE_INT32, "SEXES");
    for (int code = 1; code <= 2; code++)
        spss ? readstat_label_double_value(labels, code, code == 1 ? "girl" : "boy")
             : readstat_label_int32_value(labels, code, code == 1 ? "girl" : "boy");
    readstat_add_variable(writer, "ID", READSTAT_TYPE_STRING, 8);
    readstat_variable_set_label_set(readstat_add_variable(writer, "SEX", READSTAT_TYPE_DOUBLE, 8), labels);
    readstat_variable_set_label(readstat_add_variable(writer, "Q1", READSTAT_TYPE_DOUBLE, 8), "Sums");
    readstat_variable_add_missing_double_value(readstat_add_variable(writer, "Q2", READSTAT_TYPE_DOUBLE, 8),
                                               9);
    FILE *file = fopen(path, "w");
    CHECK(file && begin(writer, file, 4) == READSTAT_OK);
    for (int row = 0; row < 4; row++) {
        CHECK(readstat_begin_row(writer) == READSTAT_OK);
        readstat_insert_string_value(writer, readstat_get_variable(writer, 0),
                                     (char[]){'0', (char)('1' + row), 0});
        for (int c = 0; c < 3; c++) {
            const readstat_variable_t *variable = readstat_get_variable(writer, c + 1);
            if (isnan(cells[row][c]))
                readstat_insert_missing_value(writer, variable);
            else if (cells[row][c] == 9 && !spss)
                readstat_insert_tagged_missing_value(writer, variable,
                                                     begin == readstat_begin_writing_dta ? 'a' : 'A');
            else
                readstat_insert_double_value(writer, variable, cells[row][c]);
        }
        readstat_end_row(writer);
    }
    CHECK(readstat_end_writing(writer) == READSTAT_OK);
    readstat_writer_free(writer);
    fclose(file);
    return path;
}

TEST(spss_stata_and_sas_files_bring_their_missing_values_and_labels)
{
    const char *const paths[] = {
        package_file("a.sav", readstat_begin_writing_sav),
        package_file("a.dta", readstat_begin_writing_dta),
        package_file("a.por", readstat_begin_writing_por),
        package_file("a.sas7bdat", readstat_begin_writing_sas7bdat),
        package_file("a.xpt", readstat_begin_writing_xport),
    };
    for (size_t p = 0; p < G_N_ELEMENTS(paths); p++) {
        struct result *data = READ(paths[p]);
        CHECK_TEXT(scores_in(data), "10 0. .1 11");
        CHECK_TEXT(REFUSAL(paths[p]), "");
        CHECK_TEXT(dataset_in(data)->id[0], "01");
        CHECK_TEXT(table_text(table_in(data, "columns"), "label", 2), "Sums");
        CHECK_TEXT(dataset_in(data)->covariate[0].labels[1], p < 3 ? "boy" : "2");
    }
    CHECK_TEXT(
        scores_in(READ(paths[0], "wrong", "9", "where", "sex=boy", "items", "q*", "recode", "q1=NA:1")),
        "00 11");
}

TEST(a_truncated_package_file_never_gives_fewer_answers)
{
    const char *const paths[] = {package_file("a.sav", readstat_begin_writing_sav),
                                 package_file("a.dta", readstat_begin_writing_dta)};
    for (size_t p = 0; p < G_N_ELEMENTS(paths); p++) {
        struct stat status;
        CHECK(stat(paths[p], &status) == 0);
        for (off_t size = status.st_size - 1; size > 16; size -= 7) {
            CHECK(truncate(paths[p], size) == 0);
            if (!strstr(REFUSAL(paths[p]), "cut short"))
                CHECK_TEXT(scores_in(READ(paths[p])), "10 0. .1 11");
        }
    }
}

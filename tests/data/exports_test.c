/* Files as quiz and survey systems export them, and rows that are no people. The figures are mirt's. */
#include "reading.h"

static struct result *check_fit(const char *file, const char *options, double persons, double items,
                                double loglik)
{
    struct result *fit = operate_on("fit", file, options);
    CHECK_NEAR(summary_of(fit, "persons"), persons, 0);
    CHECK_NEAR(table_in(fit, "items")->rows, items, 0);
    CHECK_NEAR(summary_of(fit, "loglik"), loglik, 0.002);
    return fit;
}

TEST(moodle_grades_are_read_as_exported)
{
    check_fit(CASE("moodle"), "", 120, 8, -585.655);
    check_fit(CASE("moodle_fractions"), "", 120, 8, -585.655);
    struct result *data = READ_TEXT("Nachname;Vorname;E-Mail-Adresse;Bewertung/3,00;F 1 /1,00;F 2 /2,00\n"
                                    "Alt;Al;a@x.org;2,33;0,33;2,00\nBau;Bo;b@x.org;1,00;1,00;-\n"
                                    "Zet;Cy;c@x.org;0,00;0,00;0,00\nGesamtdurchschnitt;;;1,11;0,44;1,00\n");
    CHECK_TEXT(roles_in(data), "ccitII");
    CHECK_TEXT(scores_in(data), "11 2. 00");
}

static struct result *read_marks_with(const char *last_row)
{
    g_autoptr(GString) text = g_string_new("Grade/3.00,Q. 1 /1.00,Q. 2 /1.00,Q. 3 /1.00\n");
    for (size_t n = 0; n < 8; n++)
        g_string_append(text, "3.00,1.00,1.00,1.00\n1.00,1.00,0.00,0.00\n1.00,0.00,1.00,0.00\n");
    return READ_TEXT(g_string_append(text, last_row)->str);
}

TEST(averages_are_no_person_once_the_names_are_deleted)
{
    const char *people = scores_in(read_marks_with(""));
    CHECK_TEXT(scores_in(read_marks_with("1.67,0.67,0.67,0.33\n")), people);
    CHECK_TEXT(scores_in(read_marks_with("1.7,0.7,0.7,0.3\n")), people);
    /* Partial credit away from the means is someone's. */
    CHECK(strlen(scores_in(read_marks_with("1.50,0.25,0.50,0.75\n"))) == strlen(people) + strlen(" 111"));
}

TEST(moodle_responses_are_marked_by_the_right_answer_in_their_row)
{
    struct result *data = READ_TEXT(
        "Last name,First name,Email address,State,Grade/2.00,Question 1,Response 1,Right answer 1,Question 2,"
        "Response 2,Right answer 2\n"
        "Alt,Al,a@x.org,Finished,2.00,Capital?,paris,Paris,2+2,4.0,4\n"
        "Bau,Bo,b@x.org,Finished,0.00,Capital?,Rome,Paris,2+3,4,5\n"
        "Zet,Cy,c@x.org,Finished,1.00,Capital?,-,Paris,3+3,6,6\n");
    CHECK_TEXT(roles_in(data), "ccictII");
    CHECK_TEXT(scores_in(data), "11 00 .1");
    CHECK_TEXT(text_in(data, "columns", "label", 5), "Capital?");
    static const char UNMARKED[] =
        "Last name,Email address,Grade/2.00,Response 1,Response 2\n"
        "Alt,a@x.org,2.00,Paris,True\nBau,b@x.org,0.00,Rome,False\nZet,c@x.org,1.00,-,True\n";
    CHECK_CONTAINS(REFUSAL_OF_TEXT(UNMARKED), "--key");
    CHECK_TEXT(scores_in(READ_TEXT(UNMARKED, "key",
                                   test_file("key.csv", "item,key\nResponse 1,Paris\nResponse 2,True\n"))),
               "11 00 .1");
}

TEST(legacy_qualtrics_takes_its_first_names_from_the_second_row)
{
    static const char HEADER[] = "V1,V2,V3,V4,V5,V6,V7,V8,V9,V10,Q1,Q2,LocationAccuracy\n";
    g_autofree char *text = g_strconcat(
        HEADER,
        "ResponseID,ResponseSet,Name,ExternalDataReference,EmailAddress,IPAddress,Status,StartDate,EndDate,"
        "Finished,I agree,I agree,LocationAccuracy\n"
        "R_a,Default Response Set,Anonymous,,,,1,2014-03-01 10:00,2014-03-01 10:05,1,1,1,-1\n"
        "R_b,Default Response Set,Anonymous,,,10.0.0.1,0,2014-03-02 10:00,2014-03-02 10:05,1,1,2,-1\n"
        "R_c,Default Response Set,Anonymous,,,10.0.0.2,0,2014-03-03 10:00,2014-03-03 10:05,0,2,1,-1\n",
        NULL);
    struct result *data = READ_TEXT(text);
    CHECK_TEXT(scores_in(data), "01 10");
    CHECK_TEXT(dataset_in(data)->item[1].name, "Q2");
    CHECK_TEXT(text_in(data, "columns", "column", 0), "ResponseID");
    /* R names columns in the same way. */
    g_autofree char *plain =
        g_strconcat(HEADER, "1,0,1,0,1,0,1,0,1,0,1,0,1\n0,1,0,1,0,1,0,1,0,1,0,1,0\n", NULL);
    CHECK(dataset_in(READ_TEXT(plain))->items == 13);
}

TEST(canvas_items_are_named_by_their_questions)
{
    const struct dataset *dataset = dataset_in(READ(CASE("canvas")));
    CHECK(dataset->persons == 80 && dataset->items == 6);
    CHECK_TEXT(dataset->item[5].name, "9006: Question 6?");
    CHECK_TEXT(item_totals_in(READ(CASE("canvas"))), "54 48 44 42 33 26");
    CHECK_TEXT(REFUSAL(CASE("canvas")), "");
    struct result *book = READ_TEXT(
        "Student,ID,SIS User ID,Section,Quiz (11),Lab (12),Current Score\n"
        "    Points Possible,,,,2,1,(read only)\n\"Alt, Al\",7,s7,A,2,0,67\n\"Bau, Bo\",8,s8,A,0.5,1,50\n");
    CHECK_TEXT(roles_in(book), "ciccIIt");
    CHECK_TEXT(scores_in(book), "10 01");
}

TEST(what_a_survey_system_records_is_not_fitted)
{
    check_fit(CASE("qualtrics"), "", 200, 6, -1710.553);
    check_fit(CASE("redcap"), "", 200, 8, -2125.169);
    CHECK_TEXT(text_in(READ(CASE("qualtrics")), "columns", "label", 10), "How often - statement 1");
}

TEST(ratings_in_words_are_asked_about_once)
{
    static const char ORDER[] = "*=Strongly disagree:1|Disagree:2|Neutral:3|Agree:4|Strongly agree:5";
    CHECK_CONTAINS(REFUSAL(CASE("qualtrics_words")), ORDER);
    struct result *data = fixed(READ(CASE("qualtrics_words")), 0);
    /* Its first three rows are previews. */
    test_shell("sed 2,4d " CASE("likert") " >%s/rest.csv", test_folder());
    g_autofree char *rest = g_strconcat(test_folder(), "/rest.csv", NULL);
    CHECK(dataset_in(data)->persons == 197);
    CHECK_TEXT(scores_in(data), scores_in(READ(rest)));
    CHECK_CONTAINS(notes_in(data), "Skipped 3 previews");
}

TEST(unknown_words_are_ordered_by_who_uses_them)
{
    const char *question = REFUSAL(CASE("likert"), "recode", "*=1:nie|2:selten|3:manchmal|4:oft|5:immer");
    CHECK_CONTAINS(question, "*=nie:1|selten:2|manchmal:3|oft:4|immer:5");
    CHECK_CONTAINS(question, "*=immer:1|oft:2|manchmal:3|selten:4|nie:5");
}

TEST(limesurvey_is_read_as_exported)
{
    struct result *data =
        READ_TEXT("id,submitdate,lastpage,startlanguage,seed,G1[SQ001],G1[SQ002],G1[other],interviewtime\n"
                  "1,2024-01-02 10:00:00,2,en,812,A1,A3,,31.5\n2,,1,en,77,A3,A2,no idea,12\n"
                  "3,2024-01-02 11:00:00,2,de,9,A2,A1,,40\n");
    CHECK_TEXT(roles_in(data), "iccccIIcc");
    CHECK_TEXT(scores_in(fixed(data, 0)), "02 21 10");
}

TEST(google_forms_are_read_as_exported)
{
    struct result *survey =
        READ_TEXT("Timestamp,What is your gender?,I sleep well,\"I eat, and gladly\"\n"
                  "1/2/2024 10:00:00,Male,Never,Often\n1/2/2024 10:01:00,Female,Often,Sometimes\n"
                  "1/2/2024 10:02:00,Male,Sometimes,Never\n1/2/2024 10:03:00,Male,Don't know,Never\n");
    CHECK_TEXT(roles_in(survey), "ccII");
    CHECK_TEXT(scores_in(fixed(survey, 0)), "02 21 10 .0");
    struct result *quiz =
        READ_TEXT("Timestamp,Total score,Name,Name [Score],Name [Feedback],2+2?,2+2? [Score],2+2? "
                  "[Feedback],Capital?,Capital? [Score],Capital? [Feedback]\n"
                  "2024/01/02 1:00:00 PM GMT,1.00 / 3,Al,-- / 0,,4,1.00 / 1,,Lyon,0.00 / 2,\n"
                  "2024/01/02 1:01:00 PM GMT,2.00 / 3,Bo,-- / 0,,5,0.00 / 1,,Paris,2.00 / 2,\n");
    CHECK_TEXT(roles_in(quiz), "ctcII");
    CHECK_TEXT(scores_in(quiz), "10 01");
    CHECK_TEXT(dataset_in(quiz)->item[1].name, "Capital?");
}

TEST(key_points_and_summary_rows_are_no_people)
{
    check_fit(CASE("answer_key_row"), "", 200, 8, -938.327);
    CHECK_TEXT(scores_in(READ_TEXT("q1,q2,id\n1,1,Points\u00A0Possible\n1,0,s1\n0,1,s2\n")), "10 01");
    check_fit(CASE("points_row"), "", 200, 8, -938.327);
    CHECK_TEXT(
        scores_in(READ_TEXT("id,q1,q2\nMax points,1,1\ns1,A,B\ns2,B,C\ns3,A,C\nCorrect answers,A,C\n")),
        "10 01 11");
    CHECK_TEXT(
        scores_in(READ_TEXT(
            "id,q1,q2\ns1,1,0\ns2,0,1\ns3,1,1\ns4,0,0\ns5,0,0\n,,\nMean,0.4,0.4\nSD,0.55,0.55\nMax,1,1\n")),
        "10 01 11 00 00");
    CHECK_TEXT(scores_in(READ_TEXT("name,q1,q2\nMax,1,0\nAl,0,1\nKey,1,1\nMin,0,0\n")), "10 01 11 00");
}

TEST(each_version_is_marked_by_its_own_key)
{
    struct result *fit = check_fit(CASE("two_versions"), "", 200, 12, -1320.155);
    CHECK_NEAR(number_in(fit, "items", "b", 1), -1.948, 0.002);
    check_fit(CASE("two_versions"), "where=id!=KEY key=" CASE("two_versions.key"), 200, 12, -1320.155);
    check_fit(CASE("two_versions"), "key=" CASE("two_versions.key"), 200, 12, -1320.155);
    CHECK_NEAR(
        number_in(operate("score", CASE("two_versions"), NULL, fit, "method=eap"), "persons", "theta", 199),
        number_in(fit, "persons", "theta", 199), 0.002);
    const char *data = test_file("a.csv", "id,form,q1,q2\ns1,A,C,D\ns2,B,C,A\ns3,B,D,D\ns4,A,D,D\n");
    static const char *const keys[] = {"item,key A,key B\nq1,C,D\nq2,D,A\n", "form,q1,q2\nA,C,D\nB,D,A\n"};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        CHECK_TEXT(scores_in(READ(data, "key", test_file("key.csv", keys[k]))), "11 01 10 01");
    CHECK_TEXT(scores_in(READ(data, "rekey", "q1=C@A|D@B,q2=D@A|A@B")), "11 01 10 01");
    CHECK_CONTAINS(REFUSAL_OF_TEXT("id,form,q1,q2\nKEY,A,C,D\ns1,A,C,D\ns2,B,C,A\n"),
                   "line 4, column form: there is no key for version \"B\"");
    CHECK_CONTAINS(REFUSAL_OF_TEXT("id,q1,q2\nKEY,C,D\nKEY,D,D\ns1,C,D\ns2,C,A\n"),
                   "differs from an earlier one");
}

TEST(the_labelled_points_of_a_scale_are_numbers)
{
    CHECK_TEXT(scores_in(READ_TEXT("id,q1,q2\na,1 - Never,2\nb,2,3 (Often)\nc,3 (Often),1 - Never\n")),
               "01 12 20");
}

TEST(blank_lines_among_the_headers_of_qualtrics_change_nothing)
{
    const char *const blanks[] = {"  ", ",,,,,,,,,,,,,,,"};
    for (size_t b = 0; b < G_N_ELEMENTS(blanks); b++) {
        const char *file = test_file(
            "spaced.csv", test_shell("awk '1; NR < 4 {print \"%s\"}' " CASE("qualtrics"), blanks[b]).out);
        check_fit(file, "", 200, 6, -1710.553);
        CHECK_TEXT(text_in(READ(file), "columns", "label", 10), "How often - statement 1");
        CHECK_TEXT(roles_in(READ(file)), roles_in(READ(CASE("qualtrics"))));
    }
}

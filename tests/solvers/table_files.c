/* CSV files as people save them give the rows of a clean one, or a refusal that names the cause. */
#include "../fuzz/harness.h"
#include "program/tables/records.h"

#include "../framework/support.h"

#include <time.h>

enum { MOST_ROWS = 40 };

typedef struct {
    const char *text, *selection, *expected;
} sample;

static hw_status read_text(const char *text, const char *selection, table_rows *rows)
{
    return table_read(as_file((const uint8_t *)text, strlen(text)), selection, rows);
}

static void assert_rows(sample given)
{
    table_rows rows;
    if (read_text(given.text, given.selection, &rows) != HW_OK) fail_msg("%s\n%s", given.text, hw_error_message());
    char found[MOST_ROWS * 60];
    for (int row = 0, used = 0; row < rows.count; row++)
        used += sprintf(found + used, "%s%.15g %.15g", row ? ", " : "", rows.arguments[row], rows.values[row]);
    if (strcmp(found, given.expected) != 0) fail_msg("%s\ngives %s\nnot %s", given.text, found, given.expected);
    table_release(&rows);
}

static void layouts_do_not_change_the_rows(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0,1.5\n10,-2"},
        {"\uFEFF0,1.5\r\n10,-2\r\n"},
        {"t,v\r10,-2\r0,1.5\r"},
        {"0;1,5;\n;;\n\n10;\u22122,0E0;\n"},
        {"0\t1,5\n10\t-2\n"},
        {"# t v\n 0   1.5\n10  -2\n", "v"},
        {"# t,v\n0,1.5\n# 5,7\n10,-2\n", "v"},
        {"sep=:\nt:v\n0:1.5\n10:-2\n", "v"},
        {"2024 survey, 5\" pipe\nInterval,10\n\nt,v\ns,K\n0,1.5\n10,-2\nEnd of file\n"},
        {"v,of sensor 4\nt,v\n0,1.5\n10,-2\n", "v"},
        {"724,Denver,-7,39.7\nt,w,v\n0,3,1.5\n10,,-2,\n", "v"},
        {"t,k,T\ns,W/m/K,K\n0,1.5,7\n10,-2,8\n", "K"},
        {",v,\nt,w,v\n0,7,1.5\n10,8,-2\n", "v"},
        {",,\n,t,v\n,0,1.5\n,10,-2\n", "v"},
        {"t,v\ns,K\n0,1.5\n\uFEFFt,v\ns,K\n10,-2\n10,-2\n", "v"},
        {"\"t\" , \"Air\nTemp, \u00B0C\",n\n\"0\", \"1,5\u00A0\",\"a;\n\"\"b\"\"\"\n10,-2,c\n", "air_temp"},
        {"t;\u00DCber [K];\u00DCbermax\n0;1,5;0\n10;-2;0\n", "\u00FCber"},
        {"t;v (\260C)\n0;1,5\n10;-2\n", "v"},
        {"t,V,v,v (max)\n0,7,1.5,7\n10,8,-2,8\n", "v"},
        {"depth,5,10\n0,7,1.5\n10,8,-2\n", "10"},
        {"0,7,1.5\n10,8,-2\n", "column 3"},
        {",site,t,loss with fan\n0,a,0,1.5\n1,a,10,-2\n", "loss with fan against t"},
        {"t,v\n-5,\n0,1.5\n2,#DIV/0!\n4,NaN\n10,-2\n20\n", "v with gaps"},
        {"Date,Time,v\n3/4/24,11:59:55 PM,1.5\n3/5/24,12:00:05 AM,-2\n", "v with month first, gaps"},
        {"12:00:00;4.3.2024;1,5\n12:00:10;4.3.2024;-2\n"},
        {"2024-03-04 12:59:55 PM 1.5\n2024-03-04 1:00:05 PM -2\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_rows((sample){cases[i][0], cases[i][1], "0 1.5, 10 -2"});
}

static void numbers_and_times_have_their_meaning(void **state)
{
    (void)state;
    static const sample cases[] = {
        {"1,1.234\n2,5", NULL, "1 1.234, 2 5"},
        {"1;1,234\n2;5", NULL, "1 1.234, 2 5"},
        {"1;1.234\n2;5,5\n3;1.234.567", NULL, "1 1234, 2 5.5, 3 1234567"},
        {"1,\"1,234\"\n2,\"1,234.5\"", NULL, "1 1234, 2 1234.5"},
        {"0,5;1.234\n2;1 234\n3;1'000", NULL, "0.5 1234, 2 1234, 3 1000"},
        {"0\t20,125\n3600\t21,375", NULL, "0 20.125, 3600 21.375"},
        {"1;1.234\n2;5", "with decimal points", "1 1.234, 2 5"},
        {"1;1.234\n2;5", "with decimal commas", "1 1234, 2 5"},
        {"2,9\n1,8\n1,7\n0,6", NULL, "0 6, 1 7, 1 8, 2 9"},
        {"2024-02-28T24:00,1\n2024-03-01,2\n2024-03-01 00:00:00.1,3", NULL, "0 1, 86400 2, 86400.1 3"},
        {"2024-10-27T02:30+02:00,1\n2024-10-27 02:00 +0100,2\n20241027T020000Z,3", NULL, "0 1, 1800 2, 5400 3"},
        {"\"Fri, Mar 1st, 2024 at 1 pm\",1\n2-Mar-24 13:00,2", NULL, "0 1, 86400 2"},
        {"2024-01,1\nFeb 2024,2", NULL, "0 1, 2678400 2"},
        {"03/04/2024 1:00,1\n03/04/2024 2:00,2", NULL, "0 1, 3600 2"},
        {"23:00,1\n0:00,2\n1:00,3", NULL, "0 1, 3600 2, 7200 3"},
        {"1:00,3\n0:00,2\n23:00,1", NULL, "0 1, 3600 2, 7200 3"},
        {"6:00,1\n20:00,2\n120:00:00,3", NULL, "0 1, 50400 2, 410400 3"},
        {"1:00,\n2:00,1\n3:00,2", "with gaps", "3600 1, 7200 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) assert_rows(cases[i]);
}

static void faults_are_named(void **state)
{
    (void)state;
    static const sample cases[] = {
        {"", NULL, "no row that starts with a number"},
        {"t,v\n", "v", "no row of numbers"},
        {"t,v\n1,2\n", "v", "one row of numbers"},
        {"t,v,w\ns,K,m\n0,1,2\n", "x", "no column 'x'. Line 1 has 't', 'v', 'w'. Line 2 has 's', 'K', 'm'."},
        {"t;\xB0\n0;1\n", "x", "Line 1 has 't', '?'."},
        {"0,1\n1,2\n", "x", "It has no header"},
        {"t,v (a),v (b)\n0,1,2\n", "v", "several of its columns fit 'v'"},
        {"t,v,w\n0,1,2\n", NULL, "line 2 has more than two columns"},
        {"t,v\n0,1\n1,2\n", "t", "is the table's argument"},
        {",t,v\n0,5,1\n1,6,2\n", "v", "only to number the rows"},
        {"t,v,\n0,1,\n1,2,5,\n", "v", "line 3 has 4 cells, but the header has 3"},
        {"t v w\n0 1 2\n1 2\n", "v", "line 3 has 2 cells"},
        {"0,\n1,2\n2,3\n", NULL, "line 1 has nothing in column 2"},
        {"t,v\n0,1\n1,n/a\n", "v", "line 3 has 'n/a' in column 2, where a number should be"},
        {"t,v\n0,1\n1,ca. 2\n", "v with gaps", "line 3 has 'ca. 2'"},
        {"t,v\n0,1\n1,1e999\n", "v", "not a finite number"},
        {"t,v\n,1\n1,2\n2,3\n", "v", "line 2 has nothing in column 1"},
        {"0 s,1\n1,2\n2,3\n", NULL, "line 1 has '0 s'"},
        {"0,1\n1,2\n#REF!,3\n", NULL, "line 3 has '#REF!'"},
        {"t,v\n-1;2\n0,1\n1,2\n", "v", "line 2 has '-1;2'"},
        {"0,1\n1,2\nTotal,3\n", NULL, "line 3 has 'Total'"},
        {"0,1\nbattery low\n1,2\n", NULL, "line 2 has 'battery low' among"},
        {"t,v,n\n0,1,x\n1,2,\"a\n2,3,b\n3,4,\"c\"\n", "v", "quote that opens on line 3"},
        {"1,\"1,234\"\n2,5", NULL, "1,234 on line 1 is ambiguous"},
        {"1;950\n2;1.200", NULL, "1.200 on line 2 is ambiguous"},
        {"1;1.5\n2;1,5\n3;1,234", NULL, "1,234 on line 3 is ambiguous"},
        {"1;1,5\n2;3", "with decimal points", "line 1 cannot be read with a decimal point"},
        {"01/02/2024,1\n02/02/2024,2", NULL, "that on line 2 could have the day or the month first"},
        {"13/02/2024,1\n02/14/2024,2", NULL, "line 2 has its month first, and that on line 1 its day"},
        {"13/02/2024,1\n14/02/2024,2", "with month first", "line 1 cannot have its month first"},
        {"24/03/13,1\n24/03/14,2", NULL, "a year of two digits"},
        {"2023-02-28,1\n2023-02-29,2", NULL, "line 2 has '2023-02-29'"},
        {"2024-01-01T00:00Z,1\n2024-01-01T01:00,2", NULL, "a date without a time zone, but line 1"},
        {"2024-01-01,1\n5,2", NULL, "which is a number, but line 1"},
        {"0,1\n2,1\n1,1\n3,1", NULL, "line 3 is out of order: its argument 1 follows 2"},
        {"27.10.2024 2:30;1\n27.10.2024 2:45;1\n27.10.2024 2:00;1\n27.10.2024 2:15;1", NULL, "daylight saving"},
        {"0,1\n0,2\n0,3\n", NULL, "line 3 is the third with the same argument"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        table_rows rows;
        if (read_text(cases[i].text, cases[i].selection, &rows) != HW_ERR_ARGUMENT) fail_msg("%s", cases[i].text);
        if (!strstr(hw_error_message(), cases[i].expected)) fail_msg("%s\n%s", cases[i].text, hw_error_message());
        table_release(&rows);
    }
}

/* The C library's calendar is the reference. The first row's day is the 23rd, which settles the order. */
static void random_dates_match_the_calendar(void **state)
{
    (void)state;
    static const char *const formats[] = {
        "%FT%T",         "%F %TZ",
        "%Y/%m/%d %T",   "%d.%m.%Y %T",
        "%d/%m/%Y;%T",   "%-m/%-d/%Y %-I:%M:%S %p",
        "%d-%m-%Y %T",   "%e %b %Y %T",
        "%Y%m%dT%H%M%S", "%A, %B %d, %Y;%I:%M:%S%P",
    };
    unsigned seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        time_t times[MOST_ROWS] = {timegm(&(struct tm){.tm_year = rand_r(&seed) % 400 - 100, .tm_mday = 23})};
        for (int row = 1; row < MOST_ROWS; row++) times[row] = times[row - 1] + 1 + rand_r(&seed) % (1 << trial % 28);
        char text[MOST_ROWS * 80], expected[MOST_ROWS * 40];
        for (int row = 0, used = 0, listed = 0; row < MOST_ROWS; row++) {
            const int written = trial % 3 ? row : MOST_ROWS - 1 - row;
            used += (int)strftime(text + used, 60, formats[trial % 10], gmtime(&times[written]));
            used += sprintf(text + used, ";%d\n", written);
            listed += sprintf(expected + listed, "%s%lld %d", row ? ", " : "", (long long)(times[row] - times[0]), row);
        }
        assert_rows((sample){text, NULL, expected});
    }
}

/* Fills `cell` with random text, which has no blank at either end, and writes it as RFC 4180 does. */
static void write_random_cell(FILE *stream, unsigned *seed, char separator, char cell[8])
{
    const int length = rand_r(seed) % 8;
    for (int at = 0; at < length; at++) cell[at] = "a\"\",; \t\n"[rand_r(seed) % (at == 0 || at == length - 1 ? 5 : 8)];
    cell[length] = '\0';
    const bool quoted = strpbrk(cell, (char[]){'"', '\n', separator, '\0'}) || rand_r(seed) % 2;
    if (quoted) fputs(rand_r(seed) % 2 ? "\"" : " \"", stream);
    for (const char *at = cell; *at; at++) fprintf(stream, *at == '"' ? "%c\"" : "%c", *at);
    if (quoted) fputs(rand_r(seed) % 2 ? "\"" : "\" ", stream);
    fputc(separator, stream);
}

static void random_cells_survive_quoting(void **state)
{
    (void)state;
    enum { ROWS = 3, COLUMNS = 4 };
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    unsigned seed = 1;
    records rows;
    records_init(&rows);
    for (int trial = 0; trial < 3000; trial++) {
        const char separator = ",;\t"[trial % 3];
        char cells[ROWS][COLUMNS][8], *text;
        size_t size;
        FILE *stream = allocated(open_memstream(&text, &size));
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++)
                write_random_cell(stream, &seed, separator, cells[row][column]);
            fprintf(stream, "last%s", line_ends[trial / 3 % 3]);
        }
        fclose(stream);
        records_seek(&rows, (record_place){text, 1}, separator);
        for (int row = 0; row <= ROWS; row++) {
            assert_int_equal(records_next(&rows), HW_OK);
            assert_int_equal(rows.count, row < ROWS ? COLUMNS + 1 : 0);
            for (int column = 0; column < rows.count - 1; column++)
                assert_string_equal(records_cell(&rows, column), cells[row][column]);
        }
        free(text);
    }
    records_release(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_do_not_change_the_rows),
        cmocka_unit_test(numbers_and_times_have_their_meaning),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(random_dates_match_the_calendar),
        cmocka_unit_test(random_cells_survive_quoting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

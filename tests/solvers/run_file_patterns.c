/* Named sections, maps, tables of time and lists, against the keys of a solver that has nothing else. */
#include "../fuzz/harness.h"
#include "program/run_file/run_file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const run_key keys[] = {
    {"parameters.*", NULL, "", KEY_PLAIN},
    {"maps.*", NULL, "", KEY_FIELD},
    {"tables.*", NULL, "", KEY_TABLE},
    {"probes.*", NULL, "", KEY_PLAIN},
    {"grid.x", NULL, "", KEY_PLAIN},
    {"material.conductivity", NULL, "", KEY_FIELD},
    {"region.*.box", NULL, "", KEY_ALTERNATIVE},
    {"region.*.where", NULL, "", KEY_ALTERNATIVE},
    {"region.*.conductivity", NULL, "", KEY_FIELD},
    {"region.*.power", NULL, "", KEY_PLAIN},
    {"region.*.contact.*", NULL, "", KEY_PLAIN},
    {0},
};

static run_file *file;

#define OVERRIDES(...) ((const char *const[]){__VA_ARGS__, NULL})

static hw_status load(const char *text, const char *const *overrides)
{
    run_file_destroy(file);
    HW_TRY(run_file_parse("/case.ini", text, &file));
    for (; overrides && *overrides; overrides++) HW_TRY(run_file_override(file, *overrides));
    HW_TRY(run_file_resolve(file, (const run_key *const[]){keys, NULL}));
    run_file_define_names(file, (const char *const[]){"x", "t", NULL});
    HW_TRY(run_file_check_names(file, (const char *const[]){"time", NULL}));
    return run_file_check_parameters(file);
}

static void assert_refused(hw_status status, const char *words)
{
    assert_int_equal(status, HW_ERR_ARGUMENT);
    if (!strstr(hw_error_message(), words)) fail_msg("'%s' lacks '%s'", hw_error_message(), words);
}

static void regions_keep_their_first_place_and_spelling(void **state)
{
    (void)state;
    static const char text[] = "[Region.Lid]\n[region. Die ]\nBOX = 0 1\nContact.LID = 2\n[probes]\na.b = 1\n"
                               "[region.gone]\nbox = 1 2\n[region.lid]\nbox = 2 3\n[region.DIE]\npower = 3\n";
    static const char resolved[] =
        "[region.Lid]\nbox = 2 3\n\n[region.Die]\ncontact.LID = 2\npower = 120\nwhere = x\n\n"
        "[region.New]\nbox = 4 5\n\n[probes]\na.b = 1\n";
    assert_int_equal(
        load(text, OVERRIDES("region.New.box=4 5", "REGION.die.power=120", "region.die.where=x", "region.gone.box=")),
        HW_OK);
    for (int pass = 0; pass < 2; pass++) {
        assert_string_equal(run_file_section_at(file, "region", 0), "region.Lid");
        assert_string_equal(run_file_section_at(file, "region", 1), "region.Die");
        assert_string_equal(run_file_section_at(file, "region", 2), "region.New");
        assert_null(run_file_section_at(file, "region", 3));
        assert_string_equal(run_file_key_at(file, "region.die", 1), "region.Die.power");
        assert_string_equal(run_file_key_at(file, "region.die.contact", 0), "region.Die.contact.LID");
        assert_null(run_file_key_at(file, "region.die.contact", 1));
        assert_string_equal(run_file_find(file, "region.dIE.contact.lid"), "2");
        char *written = run_file_record(file);
        assert_string_equal(written, resolved);
        assert_int_equal(load(written, NULL), HW_OK);
        free(written);
    }
    const char *value;
    assert_refused(run_file_text(file, "region.Die.box", &value), "'box = ...' under [region.Die]");
}

static void long_names_that_start_alike_stay_apart(void **state)
{
    (void)state;
    char *text = allocate_text("[region.%080d]\npower = 1\n[region.%080d]\npower = 2\n", 1, 2);
    assert_int_equal(load(text, NULL), HW_OK);
    assert_int_equal(strlen(run_file_section_at(file, "region", 1)), strlen("region.") + 80);
    free(text);
}

static void mistakes_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[region]\nbox = 0 1", "case.ini:2: in region.box, the region needs a name"},
        {"[region.]\nbox = 0 1", "needs a name"},
        {"[region die]\nconductivity = 1", "Head its section [region.NAME]"},
        {"[region]\ncontact.lid = 1", "needs a name"},
        {"[region.v1.2]\nbox = 0 1", "in region.v1.2.box, the name of the region has a dot"},
        {"[region.a&b]\nbox = 0 1", "a name that cannot be used"},
        {"[region.die]\npowr = 1", "nearest valid key is region.die.power;"},
        {"[regions.die]\nconductivity = 1", "nearest valid key is region.die.conductivity;"},
        {"[region.die]\ncontakt.lid = 1", "nearest valid key is region.die.contact.lid;"},
        {"[region.die]\ncontact = 1", "nearest valid key is region.die.contact.NAME;"},
        {"[material]\npower = 1", "nearest valid key is region.NAME.power;"},
        {"[region.a]\nbox = 1\n[region.A]\nbox = 2", "region.A.box is repeated: line 2"},
        {"[parameters]\nPores = 1\n[maps]\npores = a.tif", "case.ini:4: maps.pores = a.tif is not a valid map: the "
                                                           "name pores is taken by parameters.Pores"},
        {"[maps]\nX = a.tif", "case.ini:2: maps.X = a.tif is not a valid map: the name X is taken by the variable x"},
        {"[maps]\nsin = a.tif", "taken by the function sin"},
        {"[maps]\nauto = a.tif", "taken by a keyword"},
        {"[maps]\ntime = a.tif", "taken by a dataset"},
        {"[maps]\na-b = a.tif", "letters, digits and _"},
        {"[maps]\na = scan.h5", "names no map"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) assert_refused(load(cases[i][0], NULL), cases[i][1]);
    char text[400] = "[maps]\n";
    for (int i = 0; i <= RUN_FILE_MAPS; i++) {
        assert_int_equal(load(text, NULL), HW_OK);
        snprintf(text + strlen(text), sizeof text - strlen(text), "m%d = a.npy\n", i);
    }
    assert_refused(load(text, NULL), "maps.m16 = a.npy is over the limit of 16 maps");
}

static void files_are_told_from_expressions(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"scan.tif", "/scan.tif"},
        {"a-b (2).TIFF", "/a-b (2).TIFF"},
        {"12:30/1.Npy", "/12:30/1.Npy"},
        {"why?.npy", "/why?.npy"},
        {"maps.h5:/k", "/maps.h5", "/k"},
        {"x < 1. ? tif : npy"},
        {"1.e3*tiff"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *text = allocate_text("[region.a]\nconductivity = %s", cases[i][0]);
        assert_int_equal(load(text, NULL), HW_OK);
        free(text);
        const char *name, *path = run_file_input(file, "region.A.conductivity", &name);
        assert_int_equal(run_file_names_map(file, "region.a.conductivity"), cases[i][1] != NULL);
        assert_string_equal(path ? path : "none", cases[i][1] ? cases[i][1] : "none");
        assert_string_equal(name ? name : "none", cases[i][2] ? cases[i][2] : "none");
    }
}

static void maps_are_variables_where_they_are_offered(void **state)
{
    (void)state;
    assert_int_equal(load("[parameters]\nk = 2*pores + x\n[grid]\nx = k", OVERRIDES("maps.Pores=a.tif")), HW_OK);
    assert_int_equal(run_file_map_count(file), 1);
    assert_string_equal(run_file_map_key(file, 0), "maps.Pores");
    hw_expression *expression;
    assert_refused(run_file_expression(file, "grid.x", "k", (const char *const[]){"x", NULL}, &expression),
                   "grid.x = k uses the map Pores, but this key cannot use a map");
    assert_refused(run_file_check_added_names(file), "no value uses it");
    const char *const variables[] = {"x", run_file_map_name(file, 0), NULL};
    assert_refused(run_file_expression(file, "grid.x", "k*t", variables, &expression), "it uses t");
    assert_int_equal(run_file_expression(file, "grid.x", "k", variables, &expression), HW_OK);
    assert_true(hw_expression_value(expression, (const double[]){1, 3}) == 7);
    hw_expression_destroy(expression);
    assert_int_equal(run_file_check_added_names(file), HW_OK);
}

static hw_status check_until(const char *text, double end)
{
    hw_expression *expression;
    HW_TRY(run_file_expression(file, "grid.x", text, (const char *const[]){"x", "t", NULL}, &expression));
    const hw_status status = run_file_check_tables(file, "grid.x", expression, 1, end);
    hw_expression_destroy(expression);
    return status;
}

static void a_table_of_time_must_last_the_run(void **state)
{
    (void)state;
    static const char stamps[] = "45382,1\n45383,2\n";
    char *log = allocate_text("tables.logged=%s", as_file((const uint8_t *)stamps, strlen(stamps)));
    assert_int_equal(load("[tables]\nair = 10 1, 60 2\n[parameters]\nslow = air(t/2)", OVERRIDES(log)), HW_OK);
    free(log);
    static const char *const fine[] = {"air(x)",      "air(min(t, 60))",         "air(t % 60)",        "slow",
                                       "logged(x)*t", "logged(45382 + t/86400)", "t < 50 ? air(t) : 0"};
    for (size_t i = 0; i < sizeof fine / sizeof *fine; i++) assert_int_equal(check_until(fine[i], 120), HW_OK);
    assert_int_equal(check_until("air(t)", 5), HW_OK);
    assert_refused(check_until("x*air(t)", 61), "needs the table air past its last row, at 60, from about t = 60");
    assert_refused(check_until("slow", 121),
                   "ends at t = 121. Add rows, or wrap its present argument: air(min(..., 60))");
    assert_refused(check_until("logged(t)", 120), "starts at 45382, as time stamps do");
}

static void lists_are_split_outside_brackets(void **state)
{
    (void)state;
    assert_int_equal(load("[grid]\nx = (a ? 1 : gap):20:4 0.5e-3:10, 2 * w : 3", NULL), HW_OK);
    char **items;
    int count;
    assert_refused(run_file_split_list(file, "grid.x", 2, &items, &count), "has 3 values");
    assert_int_equal(run_file_split_list(file, "grid.x", 3, &items, &count), HW_OK);
    assert_string_equal(items[0] + run_length_before(items[0], ":"), ":20:4");
    assert_string_equal(items[1], "0.5e-3:10");
    assert_string_equal(items[2], "2 * w : 3");
    free(items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_keep_their_first_place_and_spelling),
        cmocka_unit_test(long_names_that_start_alike_stay_apart),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(files_are_told_from_expressions),
        cmocka_unit_test(maps_are_variables_where_they_are_offered),
        cmocka_unit_test(a_table_of_time_must_last_the_run),
        cmocka_unit_test(lists_are_split_outside_brackets),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    run_file_destroy(file);
    return failures;
}

/* Single boxes: facets, thin fins, surfaces on faces, and refusals. */
#include "lattice.h"

static hw_outline *outline;
static const hw_outline_box unit = {{0, 0, 0}, {1, 1, 1}, NULL};

static int destroy_outline(void **state)
{
    (void)state;
    hw_outline_destroy(outline);
    outline = NULL;
    return 0;
}

static hw_status try_cut(const char *text, int dimensions, const hw_outline_box *box, hw_cut *cut)
{
    hw_outline_destroy(outline);
    outline = create_outline(text, dimensions);
    return hw_outline_cut(outline, box, cut);
}

static hw_cut cut_box(const char *text, int dimensions, const hw_outline_box *box)
{
    hw_cut cut;
    assert_ok(try_cut(text, dimensions, box, &cut));
    return cut;
}

static void a_plane_gives_one_facet_from_the_lesser_label(void **state)
{
    (void)state;
    const hw_cut cut = cut_box("x + 2*y + 2*z < 1 ? 7 : -2.5", 3, &unit);
    assert_true(cut.part_count == 2 && cut.parts[0].label == -2.5 && cut.parts[1].label == 7 && cut.facet_count == 1);
    assert_true(cut.facets->labels[0] == -2.5 && cut.facets->labels[1] == 7);
    assert_near(cut.parts[1].size, 1.0 / 24, 1e-16);
    assert_near(cut.facets->area, 0.375, 1e-15);
    for (int axis = 0; axis < 3; axis++) {
        const double reach = axis ? 0.5 : 1;
        assert_near(cut.parts[1].centroid[axis], reach / 4, 1e-15);
        assert_near(cut.facets->centroid[axis], reach / 3, 1e-15);
        assert_near(cut.facets->normal[axis], -1 / reach / 3, 1e-15);
        assert_true(cut.face_counts[2 * axis] == 2 && cut.face_counts[2 * axis + 1] == 1);
        assert_near(cut.faces[2 * axis][1].size, 0.125 / reach, 1e-15);
    }
}

static void facets_are_merged_by_their_normals(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int parts, facets;
    } cases[] = {
        {"hypot(hypot(x + 2.4, y + 2.3), z + 2.5) < 5", 2, 1},
        {"y < 0.5 + 0.2*abs(x - 0.5)", 2, 1},
        {"x < 0.5 and y < 0.5", 2, 2},
        {"x + y < 1 and x < y", 2, 2},
        {"hypot(x + 4.5, y) < 5 and z < 0.5", 2, 2},
        {"mod(x, 0.01) < 0.004", 2, 2},
        {"x < 0.5 ? 0 : y < 0.5 ? 1 : 2", 3, 3},
        {"x < 0.3 ? 1 : x > 0.1 + 0.2 ? 2 : 0", 2, 1},
        {"x + y < 0.7 ? 1 : 3*x + 3*y > 2.1 ? 2 : 0", 2, 1},
        {"y < 0.5 ? x < 0.3 : x < 0.1 + 0.2", 2, 1},
        {"x + y + 1000 < 1000.7 ? 1 : x + y > 0.7 ? 2 : 0", 2, 1},
        {"x < 0.5 ? 2 : sin(2*x - 1) > 0", 2, 1},
        {"x < y or x >= y", 1, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hw_cut cut = cut_box(cases[i].text, 3, &unit);
        if (cut.part_count != cases[i].parts || cut.facet_count != cases[i].facets)
            fail_msg("%s has %d parts and %d facets", cases[i].text, (int)cut.part_count, (int)cut.facet_count);
    }
}

static void a_fin_has_two_sides_however_thin(void **state)
{
    (void)state;
    hw_cut cut = cut_box("abs(x) < 1e-40", 3, &(hw_outline_box){{-1, 0, 0}, {2, 1, 1}, NULL});
    assert_true(cut.parts[1].size == 2e-40 && cut.facet_count == 2 && cut.facets[0].area == 1 &&
                cut.facets[1].area == 1);
    assert_true(cut.facets[0].normal[0] == 1 && cut.facets[1].normal[0] == -1);
    cut = cut_box("0 < y - 0.75*x - 0.1 < 1e-12", 2, &unit);
    assert_true(cut.facet_count == 2 && cut.face_counts[HW_XMIN] == 2 && cut.face_counts[HW_ZMIN] == 0);
    assert_near(cut.parts[1].size, 1e-12, 1e-15);
    for (int i = 0; i < 2; i++) assert_near(cut.facets[i].area, 1.25, 1e-14);
}

static void a_surface_on_a_face_leaves_no_sliver(void **state)
{
    (void)state;
    const char *const texts[] = {"x > 0",
                                 "x <= 1 - 5e-10",
                                 "y + 1e-10*x > 3e-10",
                                 "abs(z - 0.5) < 0.5",
                                 "floor(x) == 0",
                                 "hypot(x - 0.5, y + 5) > 5 + 1e-10"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const hw_cut cut = cut_box(texts[i], 3, &unit);
        assert_true(cut.part_count == 1 && cut.parts->size == 1 && cut.facet_count == 0);
        for (int face = 0; face < 6; face++) assert_true(cut.face_counts[face] == 1 && cut.faces[face]->label == 1);
        double label = 0;
        assert_true(hw_outline_is_uniform(outline, &unit, &label) && label == 1);
    }
    assert_int_equal(cut_box("x > 2e-9", 3, &unit).part_count, 2);
    assert_int_equal(cut_box("x > 1e9 + 2e-7", 1, &(hw_outline_box){{1e9}, {1e9 + 1}, NULL}).part_count, 1);
    const char *const corners[] = {"max(x, y + 0.5) < 1 - 1e-12", "x < 1 - 1e-12 and y + 1e-3*x < 0.5",
                                   "(1 - x)*(0.5 - y) > 0"};
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++) {
        const hw_cut cut = cut_box(corners[i], 2, &unit);
        assert_true(cut.facet_count == 1 && cut.face_counts[HW_XMAX] == 2);
        assert_near(cut.facets->area, 1, 1e-6);
    }
}

static void further_variables_have_the_boxes_values(void **state)
{
    (void)state;
    hw_outline_box box = {{0}, {1}, (double[]){9, 9, 9, 0.25}};
    double label;
    assert_true(cut_box("m == 2 ? 5 : x < profile(m)/16", 1, &box).parts[1].size == 0.25);
    assert_false(hw_outline_is_uniform(outline, &box, &label));
    box.variables = (double[]){9, 9, 9, 2};
    assert_true(hw_outline_is_uniform(outline, &box, &label) && label == 5);
}

static void what_cannot_be_cut_is_refused(void **state)
{
    (void)state;
    hw_cut cut;
    double label;
    assert_refused(try_cut("x + (y < 0.5)", 2, &unit, &cut), HW_ERR_FAILED, "varies smoothly");
    assert_refused(try_cut("x < y ? 0*sqrt(x - 0.5) : 1", 2, &unit, &cut), HW_ERR_FAILED,
                   "(NaN) in the cell at x = 0 to 1, y");
    assert_refused(try_cut("floor(sqrt(x - 2))", 2, &unit, &cut), HW_ERR_FAILED, "NaN");
    assert_false(hw_outline_is_uniform(outline, &unit, &label));
    const char *const detailed[] = {"mod(x, 1e-5) < 5e-6", "mod(x + y, 1e-5) < 5e-6", "floor(1/(x - 0.5))",
                                    "sin(1e4*x) + sin(1e4*y) < 0.1",
                                    "hypot(mod(x, 1e-3) - 5e-4, mod(y, 1e-3) - 5e-4) < 3e-4"};
    for (size_t i = 0; i < sizeof detailed / sizeof *detailed; i++)
        assert_refused(try_cut(detailed[i], 3, &unit, &cut), HW_ERR_FAILED, "too much detail");
    assert_ok(hw_outline_cut(outline, &(hw_outline_box){{0}, {1e-3, 1e-3, 1}, NULL}, &cut));
    assert_near(cut.parts[1].size, 9e-8 * M_PI, 1e-12);
    assert_refused(try_cut("x < 1", 2, &(hw_outline_box){{0}, {1}, NULL}, &cut), HW_ERR_ARGUMENT,
                   "from 0 to 0 along y");
    hw_expression *expression = parse("1");
    assert_refused(hw_outline_create(expression, 4, &(hw_outline *){NULL}), HW_ERR_ARGUMENT, "1 to 3 dimensions");
    hw_expression_destroy(expression);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_gives_one_facet_from_the_lesser_label),
        cmocka_unit_test(facets_are_merged_by_their_normals),
        cmocka_unit_test(a_fin_has_two_sides_however_thin),
        cmocka_unit_test(a_surface_on_a_face_leaves_no_sliver),
        cmocka_unit_test(further_variables_have_the_boxes_values),
        cmocka_unit_test(what_cannot_be_cut_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_outline) != 0;
}

/* Shapes whose volumes and areas are known. Each has the label 1, in surroundings of 0. */
#include "lattice.h"

#define PI M_PI

/* Coordinates turned about two axes. */
#define P "(0.6*x + 0.8*y)"
#define Q "(0.28*(0.6*y - 0.8*x) + 0.96*z)"
#define S "(0.28*z - 0.96*(0.6*y - 0.8*x))"
#define V "(0.6*y - 0.8*x)"

#define R3 "hypot(hypot(x, y), z)"

typedef struct {
    const char *text;
    double size, area;
} shape;

static const lattice line = {1, {7}, {-6.1}, {6.3}};
static const lattice plane = {2, {13, 12}, {-6.43, -6.1}, {6.57, 6.2}};
static const lattice space = {3, {12, 12, 12}, {-6.13, -5.71, -6.3}, {5.87, 6.29, 5.7}};

/* `tolerance` is relative, and `mismatch` the most that neighbours may differ. */
static void check_shapes(const shape *shapes, size_t count, const lattice *grid, double tolerance, double mismatch)
{
    int failures = 0;
    for (const shape *body = shapes; body < shapes + count; body++) {
        const totals sums = cut_lattice(body->text, grid);
        const double size_error = sums.sizes[1] / body->size - 1, area_error = sums.areas[0][1] / body->area - 1;
        const double leak = tolerance < 1e-10 ? tolerance : 0.2;
        const bool right = fabs(size_error) <= tolerance && fabs(area_error) <= tolerance &&
                           sums.mismatch <= mismatch && sums.leak <= leak;
        if (!right)
            print_error("%s: errors of %.2g in size and %.2g in area, mismatch %.2g, leak %.2g, facets %d\n",
                        body->text, size_error, area_error, sums.mismatch, sums.leak, sums.most_facets);
        failures += !right;
    }
    assert_int_equal(failures, 0);
}

#define CHECK(shapes, ...) check_shapes(shapes, sizeof(shapes) / sizeof *(shapes), __VA_ARGS__)

static void planar_shapes_are_exact(void **state)
{
    (void)state;
    const shape segments[] = {
        {"-1 < x < 2.5", 3.5, 2}, {"abs(x) < 6 and mod(x, 0.5) < 0.125", 3, 47 + 1}, {"x*x < 2", 2 * sqrt(2), 2}};
    CHECK(segments, &line, 1e-13, 0);
    const shape polygons[] = {
        {"-1 < x < 2 and 0.1 < y < 0.15", 0.15, 6.1},
        {"abs(x) + abs(y) < 3", 18, 12 * sqrt(2)},
        {"max(abs(" P "), abs(" V ")) <= 2", 16, 16},
        {"(x > 0) * (y > 0) * (3*x + 4*y < 12) != 0", 6, 12},
        {"max(0, 2 - abs(x) - abs(y)) != 0", 8, 8 * sqrt(2)},
        {"abs(" P ") < 3 and abs(" V ") < 2 and mod(" P ", 0.2) < 0.05", 6, 30 * 8.1},
        {"floor(x/2) == 0 and ceil(y) == 1", 2, 6},
        {"round(" P ") == 1 and sign(" V ") > 0 and " V " < 3", 3, 8},
        {"(x < 0 ? -x : 0.5*x) + abs(y) < 2", 12, 4 * sqrt(2) + 4 * sqrt(5)},
    };
    CHECK(polygons, &plane, 1e-12, 1e-12);
    /* Its obtuse corners are merged into one facet, so that its normals do not close. */
    check_shapes(&(shape){"0 < y < profile(x)", 11.375, 17.5}, 1, &plane, 1e-10, 1e-12);
    const shape polyhedra[] = {
        {"0 < x < 3 and 0 < y < 0.01 and -2 < z < 2", 0.12, 24.14},
        {"abs(x) + abs(y) + abs(z) < 3", 36, 36 * sqrt(3)},
        {"abs(" P ") < 1 and abs(" Q ") < 2 and abs(" S ") < 3", 48, 88},
        {"min(min(" P ", " Q "), " S ") > 0 and " P " + " Q " + " S " < 3", 4.5, 13.5 + 4.5 * sqrt(3)},
    };
    CHECK(polyhedra, &space, 1e-12, 1e-12);
}

static const shape discs[] = {
    {"hypot(x, y) < 5", 25 * PI, 10 * PI},
    {"x^2 + y^2 <= 25", 25 * PI, 10 * PI},
    {"abs(y) < sqrt(25 - x^2)", 25 * PI, 10 * PI},
    {"exp(-(x^2 + y^2)/25) > exp(-1)", 25 * PI, 10 * PI},
    {"max(0, 5 - hypot(x, y)) != 0", 25 * PI, 10 * PI},
    {"abs(hypot(x, y) - 5) < 1e-6", 2e-5 * PI, 20 * PI},
    {"floor(hypot(x, y)) == 4", 9 * PI, 18 * PI},
    {"hypot(x, y) < 5 and x + y > 0", 12.5 * PI, 5 * PI + 10},
    {"hypot(x, y) < 5 and abs(atan2(y, -x)) > 1", 25 * (PI - 1), 10 * PI},
    {"hypot(x, y) < 5 and abs(atan2(y, x)) > 1", 25 * (PI - 1), 10 * PI},
    {"hypot(x, y) < 5 and y/x > 1", 6.25 * PI, 2.5 * PI + 20},
    {"hypot(x, y) < 5 and " P " * " V " > 0", 12.5 * PI, 5 * PI + 20},
    {"hypot(max(abs(x) - 0.7, 0), y) < 5", 25 * PI + 14, 10 * PI + 2.8},
    {"hypot(x - 2.5, y) < 5 and hypot(x + 2.5, y) < 5", 25 * (2 * PI / 3 - 0.8660254037844386), 20 * PI / 3},
};

static const shape balls[] = {
    {R3 " < 5", 500 * PI / 3, 100 * PI},
    {"x^2 + y^2 + z^2 < 25", 500 * PI / 3, 100 * PI},
    {"4.999 < " R3 " < 5", 4 * PI / 3 * (125 - 4.999 * 4.999 * 4.999), 4 * PI *(25 + 4.999 * 4.999)},
    {"hypot(x, y) < 5 and abs(z) < 0.01", 0.5 * PI, 50.2 * PI},
    {"1 - (25 - x^2 - y^2)^0.5/2 < 1 - abs(z)/2", 500 * PI / 3, 100 * PI},
    {"hypot(x, y) < profile(z)", (24 + 5.0625) * PI, (20 + 4 + 16 - 5.0625 + 2.25 * 3.75) * PI},
    {R3 " < 5 and " Q " > 0", 250 * PI / 3, 75 * PI},
    {"hypot(" P ", " Q ") < 5 and abs(" S ") < 1", 50 * PI, 70 * PI},
    {"hypot(x, y) < 0.75*(3.5 - z) and z > -2.5", 40.5 * PI, 54 * PI},
    {"(x - 2.5)^2 + y^2 + z^2 < 25 and (x + 2.5)^2 + y^2 + z^2 < 25", 625 * PI / 12, 50 * PI},
};

static void round_shapes_have_their_true_sizes(void **state)
{
    (void)state;
    CHECK(discs, &plane, 1e-4, 1e-3);
    CHECK(balls, &space, 1e-4, 1e-3);
}

static void round_shapes_may_touch_the_faces(void **state)
{
    (void)state;
    check_shapes(discs, 7, &(lattice){2, {12, 12}, {-6, -6}, {6, 6}}, 1e-4, 1e-3);
    check_shapes(balls, 3, &(lattice){3, {12, 12, 12}, {-6, -6, -6}, {6, 6, 6}}, 1e-4, 1e-3);
    check_shapes(balls, 1, &(lattice){3, {13, 13, 12}, {-6.5, -6.5, -5.9999}, {6.5, 6.5, 6.0001}}, 1e-4, 1e-3);
}

static void boxes_may_be_a_thousand_times_longer_than_wide(void **state)
{
    (void)state;
    CHECK(discs, &(lattice){2, {3, 41}, {-1400, -19.1}, {1700, 21.2}}, 1e-3, 1e-3);
    check_shapes(balls, 2, &(lattice){3, {11, 2, 2}, {-5.4, -1003, -998}, {5.6, 997, 1002}}, 1e-4, 1e-3);
    const shape cube = {"abs(" P ") < 1 and abs(" Q ") < 2 and abs(" S ") < 3", 48, 88};
    check_shapes(&cube, 1, &(lattice){3, {11, 2, 11}, {-5.4, -1001, -5}, {5.6, 999, 5}}, 1e-11, 1e-12);
}

static void small_bodies_are_found(void **state)
{
    (void)state;
    const shape dots[] = {
        {"hypot(x - 0.3, y - 0.4) < 1e-6", 1e-12 * PI, 2e-6 * PI},
        {"x*x - 0.6*x + y*y < 1e-6 - 0.09", 1e-6 * PI, 2e-3 * PI},
        {"hypot(x, y) < 1e-4 and x + y > 0", 0.5e-8 * PI, 1e-4 * (PI + 2)},
        {"hypot(mod(x, 0.25) - 0.1, mod(y, 0.25) - 0.1) < 0.01 and abs(x) < 1 and abs(y) < 1", 64e-4 * PI, 1.28 * PI},
    };
    CHECK(dots, &plane, 1e-3, 1e-3);
    const shape grains[] = {
        {R3 " < 1e-3", 4e-9 * PI / 3, 4e-6 * PI},
        {"hypot(x, y) < 1e-3 and 0 < z < 2", 2e-6 * PI, 4.002e-3 * PI},
        {"hypot(" P ", " Q ") < 0.02 and abs(" S ") < 1", 8e-4 * PI, 0.0808 * PI},
    };
    CHECK(grains, &space, 1e-3, 1e-3);
}

static void one_surface_written_in_two_ways_leaves_no_gap(void **state)
{
    (void)state;
    const char *const outsides[] = {"x^2 + y^2 > 25", "exp(hypot(x, y)/5) >= exp(1)",
                                    "(x^2 + y^2)/(x + 9) > 25/(x + 9)"};
    for (size_t i = 0; i < sizeof outsides / sizeof *outsides; i++) {
        char text[99];
        snprintf(text, sizeof text, "hypot(x, y) < 5 ? 1 : %s ? 2 : 0", outsides[i]);
        const totals sums = cut_lattice(text, &plane);
        assert_true(sums.sizes[0] == 0);
        assert_near(sums.areas[1][2], 10 * PI, 6e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planar_shapes_are_exact),
        cmocka_unit_test(round_shapes_have_their_true_sizes),
        cmocka_unit_test(round_shapes_may_touch_the_faces),
        cmocka_unit_test(boxes_may_be_a_thousand_times_longer_than_wide),
        cmocka_unit_test(small_bodies_are_found),
        cmocka_unit_test(one_surface_written_in_two_ways_leaves_no_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

/* Random labels against samples of their expressions. The arguments are [CASES [FIRST_SEED]]. */
#include "lattice.h"

#include <stdlib.h>

enum { SAMPLES = 20000 };

static uint64_t case_count = 150, first_seed = 1;

typedef struct {
    FILE *text;
    uint64_t random;
    int dimensions;
    bool planar;
} writer;

static int pick(writer *out, int count)
{
    return (int)random_between(&out->random, 0, count - 1);
}

/* In a form, V is a value, C a condition, X a coordinate and N a number. */
static void write_form(writer *out, const char *form, int depth)
{
    static const char *const leaves[] = {"X", "(X - N)", "(N*X - N*X + N)", "(X + X - N)"};
    static const char *const values[] = {
        "abs(V - N)", "min(V, V)", "max(V, V)", "(V - V)", "mod(V, 0.3 + N)", "floor(2*V)", "(C ? V : N)", "ceil(V)/2",
        "round(V)", "sign(V)", "mod(V, -0.7)", "max(V, 0)", "profile(V)/5",
        /* Curved */
        "hypot(V, V)", "hypot(X - N, X - N)", "V*V", "sin(3*V)", "sqrt(V)", "atan2(V, X - N)", "N/(X - N)", "exp(V)",
        "log(X + N)", "tan(2*X)", "asin(2*X - N)", "(X - N)^1.5", "(N + 0.1)^V", "mod(X, X + 0.5)"};
    static const char *const conditions[] = {"(V < N)",   "(V >= N)", "(V < V)", "(V > 0)",
                                             "(C and C)", "(C or C)", "(not C)"};
    for (; *form; form++) {
        if (*form == 'X')
            fputc("xyz"[pick(out, out->dimensions)], out -> text);
        else if (*form == 'N')
            fprintf(out->text, "%g", (1 + pick(out, 19)) / 20.0);
        else if (*form == 'C')
            write_form(out, conditions[pick(out, depth > 1 ? 7 : 4)], depth - 1);
        else if (*form == 'V' && (depth <= 0 || pick(out, 4) == 0))
            write_form(out, leaves[pick(out, 4)], 0);
        else if (*form == 'V')
            write_form(out, values[pick(out, out->planar ? 13 : sizeof values / sizeof *values)], depth - 1);
        else
            fputc(*form, out->text);
    }
}

/* A Kronecker sequence, whose error falls much faster than that of random points. */
static void sample(const char *text, const lattice *grid, double sizes[LABELS], double moments[LABELS][3])
{
    static const double steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    hw_expression *expression = parse(text);
    for (int i = 1; i <= SAMPLES; i++) {
        double point[4] = {0}, weight = 1.0 / SAMPLES;
        for (int axis = 0; axis < grid->dimensions; axis++) {
            point[axis] =
                grid->lo[axis] + (i * steps[axis] - floor(i * steps[axis])) * (grid->hi[axis] - grid->lo[axis]);
            weight *= grid->hi[axis] - grid->lo[axis];
        }
        const int label = (int)hw_expression_value(expression, point);
        sizes[label] += weight;
        for (int axis = 0; axis < 3; axis++) moments[label][axis] += weight * point[axis];
    }
    hw_expression_destroy(expression);
}

static double largest_difference(const double *a, const double *b, int count)
{
    double largest = 0;
    for (int i = 0; i < count; i++) largest = fmax(largest, fabs(a[i] - b[i]));
    return largest;
}

/* Two lattices over the same region must also agree with each other, in their areas too. */
static bool case_is_right(uint64_t seed)
{
    char *text;
    size_t length;
    writer out = {open_memstream(&text, &length), seed, 1 + (int)(seed % 3), seed % 2};
    write_form(&out, "C ? 1 : C ? 2 : 3*C", out.planar ? 3 : 2);
    fclose(out.text);
    lattice grid = {out.dimensions, {1, 1, 1}, {-0.0131, 0.0173, -0.0071}, {1.0313, 0.9771, 1.0097}};
    const totals whole = cut_lattice(text, &grid);
    grid.boxes[0] = 3, grid.boxes[1] = grid.boxes[2] = 2;
    const totals divided = cut_lattice(text, &grid);
    double sizes[LABELS] = {0}, moments[LABELS][3] = {{0}};
    sample(text, &grid, sizes, moments);
    const double sampled = fmax(largest_difference(sizes, whole.sizes, LABELS),
                                largest_difference((double *)moments, (const double *)whole.moments, 3 * LABELS));
    const double size = largest_difference(whole.sizes, divided.sizes, LABELS);
    const double area = largest_difference((const double *)whole.areas, (const double *)divided.areas, LABELS * LABELS);
    const bool right = sampled < 1e-2 && size < (out.planar ? 1e-13 : 2e-4) && area < (out.planar ? 1e-12 : 1e-2) &&
                       divided.mismatch < (out.planar ? 1e-12 : 1e-3);
    if (!right)
        print_error("seed %d, %s: %.2g from samples; lattices differ by %.2g in size and %.2g in area; mismatch %.2g\n",
                    (int)seed, text, sampled, size, area, divided.mismatch);
    free(text);
    return right;
}

static void random_labels_match_their_samples(void **state)
{
    (void)state;
    int failures = 0;
    for (uint64_t seed = first_seed; seed < first_seed + case_count; seed++) failures += !case_is_right(seed);
    assert_int_equal(failures, 0);
}

static void assert_same_parts(const hw_part *a, int64_t count, const hw_part *b, int64_t other_count)
{
    assert_int_equal(count, other_count);
    if (count > 0) assert_memory_equal(a, b, (size_t)count * sizeof *a);
}

/* A long label is kept simplified for the surroundings of the latest box. */
static void earlier_boxes_change_no_bit(void **state)
{
    (void)state;
    char *text;
    size_t length;
    writer out = {open_memstream(&text, &length), 1, 3, false};
    for (int region = 0; region < 60; region++)
        write_form(&out,
                   region % 2 ? "hypot(hypot(x - N, y - N), z - N) < 0.1 + m ? N : "
                              : "abs(x - N) < 0.1 and N < y < N and mod(z + x, N) < 0.1 ? N : ",
                   0);
    fputc('0', out.text);
    fclose(out.text);
    hw_outline *used = create_outline(text, 3);
    hw_outline_box box = {.lo = {0.5, 0.5, 0.5}};
    int cut_boxes = 0;
    for (int step = 0; step < 200; step++) {
        const double width = pick(&out, 4) ? 0.02 : 0.004;
        box.variables = (double[]){0, 0, 0, 0.01 * pick(&out, 2)};
        for (int axis = 0; axis < 3; axis++) {
            box.lo[axis] += width * (pick(&out, 3) - 1);
            box.hi[axis] = box.lo[axis] + width;
        }
        hw_outline *fresh = create_outline(text, 3);
        hw_cut a, b;
        assert_ok(hw_outline_cut(used, &box, &a));
        assert_ok(hw_outline_cut(fresh, &box, &b));
        assert_same_parts(a.parts, a.part_count, b.parts, b.part_count);
        for (int face = 0; face < 6; face++)
            assert_same_parts(a.faces[face], a.face_counts[face], b.faces[face], b.face_counts[face]);
        assert_int_equal(a.facet_count, b.facet_count);
        if (a.facet_count > 0) assert_memory_equal(a.facets, b.facets, (size_t)a.facet_count * sizeof *a.facets);
        cut_boxes += a.facet_count > 0;
        hw_outline_destroy(fresh);
    }
    assert_true(cut_boxes > 20);
    hw_outline_destroy(used);
    free(text);
}

int main(int argc, char **argv)
{
    if (argc > 1) case_count = strtoull(argv[1], NULL, 10);
    if (argc > 2) first_seed = strtoull(argv[2], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_labels_match_their_samples),
                                       cmocka_unit_test(earlier_boxes_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

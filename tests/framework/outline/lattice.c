#include "lattice.h"

#include <stdlib.h>

typedef struct {
    double areas[6][LABELS];
} face_areas;

hw_expression *parse(const char *text)
{
    static const char *const names[] = {"x", "y", "z", "m", NULL};
    static const double arguments[] = {-3, 0, 0.5, 0.5, 3.5}, values[] = {0, 4, 4, 2.25, 0};
    hw_expression *table, *expression;
    assert_ok(
        hw_expression_create_table(&(hw_table_desc){sizeof(hw_table_desc), 5, arguments, .values = values}, &table));
    const hw_expression_desc desc = {sizeof desc, text, .variables = names,
                                     .functions = &(hw_function){"profile", table, 1}, .function_count = 1};
    assert_ok(hw_expression_create(&desc, &expression));
    hw_expression_destroy(table);
    return expression;
}

hw_outline *create_outline(const char *text, int dimensions)
{
    hw_expression *expression = parse(text);
    hw_outline *outline;
    assert_ok(hw_outline_create(expression, dimensions, &outline));
    hw_expression_destroy(expression);
    return outline;
}

/* Its volume, if `skipped` is no axis, or else the area of a face. */
static double measure(const hw_outline_box *box, int dimensions, int skipped)
{
    double size = 1;
    for (int axis = 0; axis < dimensions; axis++) size *= axis == skipped ? 1 : box->hi[axis] - box->lo[axis];
    return size;
}

static void check_parts(const hw_part *parts, int64_t count, const hw_outline_box *box, int dimensions, int face)
{
    const int normal = face < 0 ? -1 : face / 2;
    const double whole = measure(box, dimensions, normal);
    double size = 0, moments[3] = {0};
    for (const hw_part *part = parts; part < parts + count; part++) {
        assert_true(part->size > 0 && (part == parts || part[-1].label < part->label));
        size += part->size / whole;
        for (int axis = 0; axis < dimensions; axis++)
            moments[axis] +=
                part->size / whole * (part->centroid[axis] - box->lo[axis]) / (box->hi[axis] - box->lo[axis]);
    }
    assert_near(size, 1, 1e-9);
    for (int axis = 0; axis < dimensions; axis++) assert_near(moments[axis], axis == normal ? face % 2 : 0.5, 1e-9);
}

static void add_cut(const hw_cut *cut, const hw_outline_box *box, int dimensions, face_areas *faces, totals *sums)
{
    double vectors[LABELS][3] = {{0}}, largest = 0;
    check_parts(cut->parts, cut->part_count, box, dimensions, -1);
    for (const hw_part *part = cut->parts; part < cut->parts + cut->part_count; part++) {
        sums->sizes[(int)part->label] += part->size;
        for (int axis = 0; axis < 3; axis++) sums->moments[(int)part->label][axis] += part->size * part->centroid[axis];
    }
    for (int face = 0; face < 2 * dimensions; face++) {
        check_parts(cut->faces[face], cut->face_counts[face], box, dimensions, face);
        largest = fmax(largest, measure(box, dimensions, face / 2));
        for (const hw_part *part = cut->faces[face]; part < cut->faces[face] + cut->face_counts[face]; part++) {
            faces->areas[face][(int)part->label] = part->size;
            vectors[(int)part->label][face / 2] += face % 2 ? part->size : -part->size;
        }
    }
    for (int i = 0; i < cut->facet_count; i++) {
        const hw_facet *facet = &cut->facets[i];
        assert_true(facet->labels[0] < facet->labels[1] && facet->area > 0);
        assert_near(hypot(hypot(facet->normal[0], facet->normal[1]), facet->normal[2]), 1, 1e-14);
        sums->areas[(int)facet->labels[0]][(int)facet->labels[1]] += facet->area;
        for (int k = 0; k < 6; k++)
            vectors[(int)facet->labels[k / 3]][k % 3] += (k < 3 ? 1 : -1) * facet->area * facet->normal[k % 3];
    }
    for (int k = 0; k < 3 * LABELS; k++) sums->leak = fmax(sums->leak, fabs(vectors[k / 3][k % 3]) / largest);
    if (cut->facet_count > sums->most_facets) sums->most_facets = (int)cut->facet_count;
}

/* A label that gives way to another across a face has a surface there. */
static void compare_faces(const double below[LABELS], const double above[LABELS], double area, totals *sums)
{
    for (int i = 0; i < LABELS; i++) {
        const double change = below[i] - above[i];
        sums->mismatch = fmax(sums->mismatch, fabs(change) / area);
        for (int j = i + 1; j < LABELS && fabs(change) > 0.01 * area; j++)
            if (change * (below[j] - above[j]) < 0) sums->areas[i][j] += fmin(fabs(change), fabs(below[j] - above[j]));
    }
}

totals cut_lattice(const char *text, const lattice *grid)
{
    hw_outline *outline = create_outline(text, grid->dimensions);
    totals sums = {0};
    int strides[4] = {1};
    for (int axis = 0; axis < grid->dimensions; axis++) strides[axis + 1] = strides[axis] * grid->boxes[axis];
    face_areas *faces = calloc((size_t)strides[grid->dimensions], sizeof *faces);
    for (int number = 0; number < strides[grid->dimensions]; number++) {
        hw_outline_box box = {0};
        for (int axis = 0; axis < grid->dimensions; axis++) {
            const int at = number / strides[axis] % grid->boxes[axis];
            const double width = (grid->hi[axis] - grid->lo[axis]) / grid->boxes[axis];
            box.lo[axis] = grid->lo[axis] + at * width;
            box.hi[axis] = grid->lo[axis] + (at + 1) * width;
        }
        hw_cut cut;
        double label;
        const int is_uniform = hw_outline_is_uniform(outline, &box, &label);
        if (hw_outline_cut(outline, &box, &cut) != HW_OK) fail_msg("%s: %s", text, hw_error_message());
        if (is_uniform) assert_true(cut.part_count == 1 && cut.parts[0].label == label && cut.facet_count == 0);
        add_cut(&cut, &box, grid->dimensions, &faces[number], &sums);
        for (int axis = 0; axis < grid->dimensions; axis++)
            if (number / strides[axis] % grid->boxes[axis] > 0)
                compare_faces(faces[number - strides[axis]].areas[2 * axis + 1], faces[number].areas[2 * axis],
                              measure(&box, grid->dimensions, axis), &sums);
    }
    free(faces);
    hw_outline_destroy(outline);
    return sums;
}

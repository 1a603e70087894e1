/* halowave diff: whether two files hold the same numbers, and if not, where they differ. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/inspect/stored_grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Long doubles hold every double and every 64-bit integer exactly. */
typedef struct {
    hw_reader *files[2];
    double tolerance;
    long double *values[2];
    long double largest; /* of all datasets, within the tolerance or not */
    int differences, compared;
    bool other_cells; /* so that no tolerance makes the files agree */
} comparison;

typedef struct {
    hw_index count; /* beyond the tolerance */
    long double gap, values[2];
    hw_index first[HW_ARRAY_AXES], worst[HW_ARRAY_AXES];
} difference;

/* NaN equals NaN, and is infinitely far from any number. */
static long double gap_between(long double a, long double b)
{
    if (a == b || (isnan(a) && isnan(b))) return 0;
    return isnan(a) || isnan(b) ? INFINITY : fabsl(a - b);
}

static void locate(const hw_array *dataset, const hw_slab *block, hw_index cell, hw_index index[HW_ARRAY_AXES])
{
    for (int position = dataset->dimensions - 1; position >= 0; position--) {
        index[position] = block->start[position] + cell % block->count[position];
        cell /= block->count[position];
    }
}

static hw_status compare_block(comparison *job, const hw_array *pair[2], const hw_slab *block, difference *found)
{
    const hw_index count = hw_array_count(pair[0], block);
    const hw_type type = (hw_type)pair[0]->type;
    /* Most blocks have the same bytes, and are then not worth converting. */
    if (type != 0 && type == pair[1]->type) {
        for (int side = 0; side < 2; side++) HW_TRY(hw_array_read(pair[side], block, type, job->values[side]));
        if (memcmp((void *)job->values[0], (void *)job->values[1], count * hw_type_size(type)) == 0) return HW_OK;
    }
    for (int side = 0; side < 2; side++) HW_TRY(hw_array_read(pair[side], block, HW_LONG_DOUBLE, job->values[side]));
    for (hw_index cell = 0; cell < count; cell++) {
        const long double gap = gap_between(job->values[0][cell], job->values[1][cell]);
        if (gap > job->tolerance && found->count++ == 0) locate(pair[0], block, cell, found->first);
        if (gap <= found->gap) continue;
        found->gap = gap;
        for (int side = 0; side < 2; side++) found->values[side] = job->values[side][cell];
        locate(pair[0], block, cell, found->worst);
    }
    return HW_OK;
}

static void print_place(const hw_array *dataset, const hw_index *index)
{
    putchar('[');
    for (int position = 0; position < dataset->dimensions; position++)
        printf("%s%lld", position ? ", " : "", (long long)index[position]);
    putchar(']');
    for (int position = 0; position < dataset->dimensions; position++) {
        const hw_array *scale = dataset->coordinates[position];
        if (scale) printf(", %s = %g", scale->name, hw_array_value(scale, index[position]));
    }
}

static void print_difference(const hw_array *dataset, hw_index total, const difference *found)
{
    printf("/%s: %lld of %lld values differ\n  first at ", dataset->name, (long long)found->count, (long long)total);
    print_place(dataset, found->first);
    printf("\n  most, by %Lg, at ", found->gap);
    print_place(dataset, found->worst);
    const int digits = dataset->is_integer ? 20 : 17;
    printf(": %.*Lg against %.*Lg\n", digits, found->values[0], digits, found->values[1]);
}

/* All rows of a history count, so that none escapes for lying after a time that is out of order. */
static hw_slab compared_box(const hw_array *dataset)
{
    hw_slab box = hw_array_whole(dataset);
    if (dataset->role == HW_ARRAY_HISTORY) box.count[0] = dataset->reserved;
    return box;
}

/* The box that can be compared: everything, or where only the number of frames differs, the frames that both have. */
static bool common_box(comparison *job, const hw_array *pair[2], hw_slab *box)
{
    const hw_slab other = compared_box(pair[1]);
    *box = compared_box(pair[0]);
    if (pair[0]->dimensions == pair[1]->dimensions && memcmp(box, &other, sizeof other) == 0) return true;
    char *shapes[2] = {inspect_format_shape(pair[0], box->count), inspect_format_shape(pair[1], other.count)};
    printf("/%s: the shapes differ, %s against %s\n", pair[0]->name, shapes[0], shapes[1]);
    free(shapes[0]);
    free(shapes[1]);
    job->differences++;
    if (other.count[0] < box->count[0]) box->count[0] = other.count[0];
    return pair[0]->in_time && pair[1]->in_time &&
           memcmp(box->count + 1, other.count + 1, sizeof other.count - sizeof *other.count) == 0;
}

static hw_status compare_datasets(comparison *job, const hw_array *pair[2])
{
    if (!pair[0]->is_numeric || !pair[1]->is_numeric) {
        printf("/%s: not compared, because it does not hold real numbers\n", pair[0]->name);
        job->differences += pair[0]->is_numeric || pair[1]->is_numeric;
        return HW_OK;
    }
    hw_slab box;
    if (!common_box(job, pair, &box)) return HW_OK;
    difference found = {0};
    for (hw_slab block = {0}; hw_array_next_block(pair[0], &box, &block);)
        HW_TRY(compare_block(job, pair, &block, &found));
    if (found.count > 0) print_difference(pair[0], hw_array_count(pair[0], &box), &found);
    job->differences += found.count > 0;
    job->largest = fmaxl(job->largest, found.gap);
    job->compared++;
    return HW_OK;
}

/* Rounding may move a face by a little of its cell, as when a length is written in another way. */
static bool same_faces(const stored_axis axes[2])
{
    for (hw_index face = 0; face <= axes[0].cells; face++) {
        const double place = stored_axis_face(&axes[0], face), next = stored_axis_face(&axes[0], face ? face - 1 : 1);
        if (fabs(stored_axis_face(&axes[1], face) - place) > 1e-4 * fabs(next - place) + 1e-14 * fabs(place))
            return false;
    }
    return true;
}

static hw_status compare_axes(comparison *job, const char *name)
{
    stored_axis axes[2] = {0};
    hw_status status = HW_OK;
    for (int side = 0; side < 2 && status == HW_OK; side++) {
        const hw_array *centres = hw_reader_find(job->files[side], name);
        if (centres && centres->role == HW_ARRAY_AXIS)
            status = stored_axis_read(job->files[side], centres, centres->shape[0], &axes[side]);
    }
    if (status == HW_OK && axes[0].centres && axes[1].centres &&
        (axes[0].cells != axes[1].cells || !same_faces(axes))) {
        printf("the grids differ along %s\n", name);
        job->other_cells = true;
    }
    for (int side = 0; side < 2; side++) stored_axis_release(&axes[side]);
    return status;
}

static hw_status compare_grids(comparison *job)
{
    stored_geometry geometries[2];
    for (int side = 0; side < 2; side++) {
        run_file *settings = inspect_settings(job->files[side]);
        geometries[side] = stored_geometry_of(settings);
        run_file_destroy(settings);
    }
    job->other_cells = geometries[0] != geometries[1];
    if (job->other_cells)
        printf("the geometries differ, %s against %s\n", stored_geometry_name(geometries[0]),
               stored_geometry_name(geometries[1]));
    for (int axis = 0; axis < 3; axis++) HW_TRY(compare_axes(job, (const char *[]){"x", "y", "z"}[axis]));
    job->differences += job->other_cells;
    return HW_OK;
}

static hw_status compare_files(comparison *job)
{
    HW_TRY(compare_grids(job));
    for (int side = 0; side < 2; side++)
        for (int which = 0; which < job->files[side]->array_count; which++) {
            const hw_array *own = job->files[side]->arrays[which];
            const hw_array *pair[2] = {own, hw_reader_find(job->files[1 - side], own->name)};
            if (!pair[1] && own->role == HW_ARRAY_FACES) continue; /* the other file may imply the same ones */
            if (!pair[1]) printf("/%s: only in %s\n", own->name, job->files[side]->path);
            job->differences += !pair[1];
            if (pair[1] && side == 0) HW_TRY(compare_datasets(job, pair));
        }
    printf("%s and %s ", job->files[0]->path, job->files[1]->path);
    if (job->other_cells)
        puts("differ in their grids, so their fields are not comparable.");
    else if (job->differences > 0)
        puts("differ.");
    else if (job->largest > 0)
        printf("agree within %g: the largest gap is %Lg.\n", job->tolerance, job->largest);
    else
        printf("hold identical values in %d dataset%s.\n", job->compared, job->compared == 1 ? "" : "s");
    return HW_OK;
}

static hw_status run_diff(comparison *job, int argc, char **argv)
{
    int operands;
    HW_TRY(arguments_parse(argc, argv, (command_option[]){{"tolerance", .number = &job->tolerance}, {0}}, &operands));
    if (operands != 2) return hw_error_set(HW_ERR_ARGUMENT, "diff takes two files, as in halowave diff A.h5 B.h5.");
    if (job->tolerance < 0) return hw_error_set(HW_ERR_ARGUMENT, "--tolerance %g is negative.", job->tolerance);
    for (int side = 0; side < 2; side++) {
        HW_TRY(inspect_open(argv[1 + side], &job->files[side]));
        job->values[side] = allocate(HW_ARRAY_BLOCK, sizeof(long double));
    }
    return compare_files(job);
}

int command_diff(int argc, char **argv)
{
    comparison job = {0};
    const hw_status status = run_diff(&job, argc, argv);
    for (int side = 0; side < 2; side++) {
        hw_reader_close(job.files[side]);
        free(job.values[side]);
    }
    const int exit_status = command_finish(status);
    return exit_status == EXIT_DONE && job.differences > 0 ? EXIT_DIFFERENT : exit_status;
}

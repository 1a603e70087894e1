/* halowave diff: whether two files hold the same numbers, and if not, where they differ. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/inspect/stored.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Long doubles hold every double and every 64-bit integer exactly. */
typedef struct {
    stored_file files[2];
    double tolerance;
    long double *values[2];
    long double largest; /* of all datasets, within the tolerance or not */
    int differences, compared;
} comparison;

typedef struct {
    hw_index count; /* beyond the tolerance */
    long double gap, values[2];
    hw_index first[STORED_AXES], worst[STORED_AXES];
} finding;

/* NaN equals NaN, and is infinitely far from any number. */
static long double gap_between(long double a, long double b)
{
    if (a == b || (isnan(a) && isnan(b))) return 0;
    return isnan(a) || isnan(b) ? INFINITY : fabsl(a - b);
}

static void locate(const stored_dataset *dataset, const stored_box *block, hw_index cell, hw_index index[STORED_AXES])
{
    for (int position = dataset->length - 1; position >= 0; position--) {
        index[position] = block->start[position] + cell % block->count[position];
        cell /= block->count[position];
    }
}

static hw_status compare_block(comparison *job, const stored_dataset *pair[2], const stored_box *block, finding *found)
{
    const hw_index count = stored_box_values(pair[0], block);
    const hid_t type = pair[0]->type;
    /* Most blocks have the same bytes, and are then not worth converting. */
    if (H5Tequal(type, pair[1]->type) > 0 && H5Tget_size(type) <= sizeof(long double)) {
        for (int side = 0; side < 2; side++) HW_TRY(stored_read(pair[side], block, type, job->values[side]));
        if (memcmp((void *)job->values[0], (void *)job->values[1], count * H5Tget_size(type)) == 0) return HW_OK;
    }
    for (int side = 0; side < 2; side++) HW_TRY(stored_read(pair[side], block, H5T_NATIVE_LDOUBLE, job->values[side]));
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

static void print_place(const stored_file *file, const stored_dataset *dataset, const hw_index *index)
{
    putchar('[');
    for (int position = 0; position < dataset->length; position++)
        printf("%s%lld", position ? ", " : "", (long long)index[position]);
    putchar(']');
    for (int position = 0; position < dataset->length; position++) {
        const stored_dataset *scale = stored_scale(file, dataset, position);
        if (scale) printf(", %s = %g", scale->name, stored_value(scale, index[position]));
    }
}

static void print_finding(const comparison *job, const stored_dataset *dataset, hw_index total, const finding *found)
{
    printf("/%s: %lld of %lld values differ\n  first at ", dataset->name, (long long)found->count, (long long)total);
    print_place(&job->files[0], dataset, found->first);
    printf("\n  most, by %Lg, at ", found->gap);
    print_place(&job->files[0], dataset, found->worst);
    const int digits = H5Tget_class(dataset->type) == H5T_FLOAT ? 17 : 20;
    printf(": %.*Lg against %.*Lg\n", digits, found->values[0], digits, found->values[1]);
}

/* The box that can be compared: everything, or where only the number of frames differs, the frames that both have. */
static bool common_box(comparison *job, const stored_dataset *pair[2], stored_box *box)
{
    const stored_box other = stored_whole(pair[1]);
    *box = stored_whole(pair[0]);
    if (pair[0]->length == pair[1]->length && memcmp(box, &other, sizeof other) == 0) return true;
    char *shapes[2] = {stored_format_shape(pair[0]), stored_format_shape(pair[1])};
    printf("/%s: the shapes differ, %s against %s\n", pair[0]->name, shapes[0], shapes[1]);
    free(shapes[0]);
    free(shapes[1]);
    job->differences++;
    if (other.count[0] < box->count[0]) box->count[0] = other.count[0];
    return pair[0]->in_time && pair[1]->in_time &&
           memcmp(box->count + 1, other.count + 1, sizeof other.count - sizeof *other.count) == 0;
}

static hw_status compare_datasets(comparison *job, const stored_dataset *pair[2])
{
    if (!pair[0]->numeric || !pair[1]->numeric) {
        printf("/%s: not compared, because it does not hold real numbers\n", pair[0]->name);
        job->differences += pair[0]->numeric || pair[1]->numeric;
        return HW_OK;
    }
    stored_box box;
    if (!common_box(job, pair, &box)) return HW_OK;
    finding found = {0};
    for (stored_box block = {0}; stored_next_block(pair[0], &box, &block);)
        HW_TRY(compare_block(job, pair, &block, &found));
    if (found.count > 0) print_finding(job, pair[0], stored_box_values(pair[0], &box), &found);
    job->differences += found.count > 0;
    job->largest = fmaxl(job->largest, found.gap);
    job->compared++;
    return HW_OK;
}

static hw_status compare_files(comparison *job)
{
    for (int side = 0; side < 2; side++)
        for (int which = 0; which < job->files[side].count; which++) {
            const stored_dataset *own = &job->files[side].datasets[which];
            const stored_dataset *pair[2] = {own, stored_find(&job->files[1 - side], own->name)};
            if (!pair[1]) printf("/%s: only in %s\n", own->name, own->path);
            job->differences += !pair[1];
            if (pair[1] && side == 0) HW_TRY(compare_datasets(job, pair));
        }
    printf("%s and %s ", job->files[0].path, job->files[1].path);
    if (job->differences > 0)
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
        HW_TRY(stored_open(argv[1 + side], &job->files[side]));
        job->values[side] = allocate(STORED_BLOCK, sizeof(long double));
    }
    return compare_files(job);
}

int command_diff(int argc, char **argv)
{
    comparison job = {0};
    const hw_status status = run_diff(&job, argc, argv);
    for (int side = 0; side < 2; side++) {
        stored_close(&job.files[side]);
        free(job.values[side]);
    }
    const int exit_status = command_finish(status);
    return exit_status == EXIT_DONE && job.differences > 0 ? EXIT_DIFFERENT : exit_status;
}

/* halowave info: what an output holds. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/inspect/stored_grid.h"

#include <stdlib.h>
#include <string.h>

static void print_text(const char *label, const char *text)
{
    if (text) printf("%-12s%s\n", label, text);
}

static void print_times(const hw_array *time)
{
    if (time->shape[0] > 0) printf(", t = %g", hw_array_value(time, 0));
    if (time->shape[0] > 1) printf(" to %g", hw_array_value(time, time->shape[0] - 1));
    putchar('\n');
}

static void print_frames(const hw_reader *file)
{
    if (file->reserved_frames == 0) return;
    printf("%-12s%lld", "frames", (long long)file->frames);
    if (file->frames < file->reserved_frames) printf(" of %lld", (long long)file->reserved_frames);
    print_times(file->time);
}

static void print_history(const hw_reader *file)
{
    if (!file->history_time) return;
    printf("%-12s%lld sample%s", "history", (long long)file->samples, file->samples == 1 ? "" : "s");
    print_times(file->history_time);
    for (hw_index which = 0; which < file->array_count; which++) {
        if (!inspect_is_line(file->arrays[which])) continue;
        char *points = inspect_describe_line(file, file->arrays[which]);
        printf("%-12s%s: %s\n", "line", file->arrays[which]->label, points);
        free(points);
    }
}

static hw_status print_axis(const hw_reader *file, const hw_array *centres)
{
    stored_axis axis;
    const hw_status status = stored_axis_read(file, centres, centres->shape[0], &axis);
    double least = INFINITY, greatest = 0;
    for (hw_index cell = 0; status == HW_OK && axis.faces && cell < axis.cells; cell++) {
        least = fmin(least, fabs(axis.faces[cell + 1] - axis.faces[cell]));
        greatest = fmax(greatest, fabs(axis.faces[cell + 1] - axis.faces[cell]));
    }
    printf("%-12scentres from %g to %g", centres->name, hw_array_value(centres, 0),
           hw_array_value(centres, axis.cells - 1));
    if (greatest > 1.001 * least)
        printf("; graded, with cells of %g to %g between %g and %g", least, greatest, axis.low, axis.high);
    putchar('\n');
    stored_axis_release(&axis);
    return status;
}

static hw_status print_grid(const hw_reader *file, stored_geometry geometry)
{
    const hw_array *axes[3];
    int count = 0;
    for (hw_index which = 0; which < file->array_count; which++)
        if (file->arrays[which]->role == HW_ARRAY_AXIS) axes[count++] = file->arrays[which];
    if (geometry != STORED_CARTESIAN)
        printf("%-12s%s, with x the radius\n", "geometry", stored_geometry_name(geometry));
    for (int axis = 0; axis < count; axis++)
        printf(axis ? " x %lld" : "cells       %lld", (long long)axes[axis]->shape[0]);
    if (count > 0) putchar('\n');
    hw_status status = HW_OK;
    for (int axis = 0; axis < count; axis++)
        if (print_axis(file, axes[axis]) != HW_OK) status = HW_ERR_ARGUMENT;
    return status;
}

static hw_status print_summary(const hw_reader *file, stored_geometry geometry, const hw_array *dataset,
                               const hw_slab *box)
{
    hw_array_summary summary;
    HW_TRY(hw_array_summarise(dataset, box, &summary));
    if (summary.min > summary.max) {
        fputs("no finite values", stdout);
        return HW_OK;
    }
    if (dataset->coordinates[dataset->dimensions - 1])
        HW_TRY(stored_grid_mean(file, geometry, dataset, box, &summary.mean));
    printf("min %g, max %g, mean %g", summary.min, summary.max, summary.mean);
    /* A diffusion run fails rather than store a value that is not finite. */
    const bool has_body = inspect_has_solver(file, "diffusion") && dataset->dimensions > 1;
    if (summary.others > 0)
        printf("; %lld %s", (long long)summary.others, has_body ? "outside the body" : "not finite");
    return HW_OK;
}

static hw_status print_values(const hw_reader *file, stored_geometry geometry, const hw_array *dataset)
{
    hw_slab box = hw_array_whole(dataset);
    if (!dataset->is_numeric || hw_array_count(dataset, NULL) == 0) return HW_OK;
    if (dataset->in_time) {
        box.start[0] = box.count[0] - 1;
        box.count[0] = 1;
        fputs(dataset->dimensions > 1 ? "last frame: " : "last value: ", stdout);
    }
    if (hw_array_count(dataset, &box) == 1) {
        long double value; /* which holds 64-bit integers exactly */
        HW_TRY(hw_array_read(dataset, &box, HW_LONG_DOUBLE, &value));
        printf(dataset->is_integer ? "%.0Lf" : "%.10Lg", value);
        return HW_OK;
    }
    return print_summary(file, geometry, dataset, &box);
}

/* No mean: the samples are unevenly spaced, and thinned in favour of the extremes. */
static hw_status print_samples(const hw_array *dataset)
{
    hw_array_summary summary;
    HW_TRY(hw_array_summarise(dataset, NULL, &summary));
    if (summary.min > summary.max) {
        fputs("no values yet", stdout);
        return HW_OK;
    }
    printf("whole run: min %g, max %g", summary.min, summary.max);
    if (summary.others > 0) printf("; %lld without a value", (long long)summary.others);
    return HW_OK;
}

static hw_status print_dataset(const hw_reader *file, stored_geometry geometry, const hw_array *dataset, int name_width)
{
    char *shape = inspect_format_shape(dataset, dataset->shape);
    printf("%c%-*s %-18s %-8s ", dataset->role == HW_ARRAY_VALUE ? ' ' : '/', name_width, dataset->name, shape,
           dataset->type_name);
    free(shape);
    const hw_status status =
        dataset->role == HW_ARRAY_HISTORY ? print_samples(dataset) : print_values(file, geometry, dataset);
    putchar('\n');
    return status;
}

/* One unreadable dataset does not hide the others. */
static hw_status print_datasets(const hw_reader *file, stored_geometry geometry, const hw_array *const *datasets,
                                hw_index count)
{
    size_t width = 18;
    for (hw_index which = 0; which < count; which++)
        if (strlen(datasets[which]->name) > width) width = strlen(datasets[which]->name);
    hw_status status = HW_OK;
    for (hw_index which = 0; which < count; which++)
        if (!inspect_is_coordinate(datasets[which]) &&
            print_dataset(file, geometry, datasets[which], width < 40 ? (int)width : 40) != HW_OK)
            status = HW_ERR_ARGUMENT;
    return status;
}

static hw_status print_file(const hw_reader *file)
{
    const char *resumer = file->solver ? "halowave run --resume" : "the program that wrote it";
    print_text("file", file->path);
    if (file->kind == HW_FILE_PART)
        printf("%-12sunfinished%s: still running, or continue it with %s\n", "state",
               file->has_checkpoint ? ", with a checkpoint" : "", resumer);
    print_text("solver", file->solver);
    print_text("halowave", file->library_version);
    if (file->format_version) printf("%-12s%lld\n", "format", (long long)file->format_version);
    run_file *settings = inspect_settings(file);
    const stored_geometry geometry = stored_geometry_of(settings);
    run_file_destroy(settings);
    hw_status status = print_grid(file, geometry);
    if (file->kind == HW_FILE_CHECKPOINT)
        printf("%-12sa checkpoint, which %s uses together with the .part file\n", "state", resumer);
    else
        print_frames(file);
    print_history(file);
    putchar('\n');
    if (print_datasets(file, geometry, file->arrays, file->array_count) != HW_OK) status = HW_ERR_ARGUMENT;
    if (file->kind != HW_FILE_FINISHED && file->value_count > 0) {
        printf("\nSaved for a restart:\n");
        if (print_datasets(file, geometry, file->values, file->value_count) != HW_OK) status = HW_ERR_ARGUMENT;
    }
    if (file->run_file && *file->run_file) printf("\nRun file:\n%s", file->run_file);
    return status;
}

static hw_status print_run_file(const hw_reader *file)
{
    if (!file->run_file)
        return hw_error_set(HW_ERR_ARGUMENT, "%s holds no run file: halowave did not write it.", file->path);
    fputs(file->run_file, stdout);
    return HW_OK;
}

int command_info(int argc, char **argv)
{
    bool only_run_file = false;
    int operands;
    hw_status status =
        arguments_parse(argc, argv, (command_option[]){{"run-file", .flag = &only_run_file}, {0}}, &operands);
    if (status == HW_OK && operands != 1)
        status = hw_error_set(HW_ERR_ARGUMENT, "info takes one file, as in halowave info OUT.h5.");
    hw_reader *file = NULL;
    if (status == HW_OK) status = inspect_open(argv[1], &file);
    if (status == HW_OK) status = only_run_file ? print_run_file(file) : print_file(file);
    hw_reader_close(file);
    return command_finish(status);
}

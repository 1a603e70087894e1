/* halowave info: what an output holds. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/inspect/contents.h"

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
    axis_contents axis;
    const hw_status status = contents_of_axis(file, centres, &axis);
    printf("%-12scentres from %g to %g", centres->name, axis.first, axis.last);
    if (axis.is_graded)
        printf("; graded, with cells of %g to %g between %g and %g", axis.narrowest, axis.widest, axis.low, axis.high);
    putchar('\n');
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

static void print_range(const dataset_contents *found)
{
    const hw_array_summary *summary = &found->summary;
    const bool is_history = found->kind == CONTENTS_SAMPLES;
    if (summary->min > summary->max) {
        fputs(is_history ? "no values yet" : "no finite values", stdout);
        return;
    }
    printf("%smin %g, max %g", is_history ? "whole run: " : "", summary->min, summary->max);
    if (!is_history) printf(", mean %g", summary->mean);
    if (summary->others > 0)
        printf("; %lld %s", (long long)summary->others,
               is_history        ? "without a value"
               : found->has_body ? "outside the body"
                                 : "not finite");
}

static void print_values(const hw_array *dataset, const dataset_contents *found)
{
    if (dataset->in_time) fputs(dataset->dimensions > 1 ? "last frame: " : "last value: ", stdout);
    if (found->kind == CONTENTS_VALUE)
        printf(dataset->is_integer ? "%.0Lf" : "%.10Lg", found->value);
    else
        print_range(found);
}

static hw_status print_dataset(const hw_reader *file, stored_geometry geometry, const hw_array *dataset, int name_width)
{
    char *shape = inspect_format_shape(dataset, dataset->shape);
    printf("%c%-*s %-18s %-8s ", dataset->role == HW_ARRAY_VALUE ? ' ' : '/', name_width, dataset->name, shape,
           dataset->type_name);
    free(shape);
    dataset_contents found;
    const hw_status status = contents_of_dataset(file, geometry, dataset, &found);
    if (found.kind != CONTENTS_NONE) print_values(dataset, &found);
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

static hw_status print_file(const hw_reader *file, stored_geometry geometry)
{
    const char *resumer = file->solver ? "halowave run --resume" : "the program that wrote it";
    print_text("file", file->path);
    if (file->kind == HW_FILE_PART)
        printf("%-12sunfinished%s: still running, or continue it with %s\n", "state",
               file->has_checkpoint ? ", with a checkpoint" : "", resumer);
    print_text("solver", file->solver);
    print_text("halowave", file->library_version);
    if (file->format_version) printf("%-12s%lld\n", "format", (long long)file->format_version);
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

static hw_status describe(const hw_reader *file, bool json)
{
    run_file *settings = inspect_settings(file);
    const stored_geometry geometry = stored_geometry_of(settings);
    run_file_destroy(settings);
    if (!json) return print_file(file, geometry);
    report *root = report_object(NULL, NULL);
    const hw_status status = contents_report(file, geometry, root);
    report_print_json(root, stdout);
    report_destroy(root);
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
    bool only_run_file = false, json = false;
    const command_option options[] = {{"run-file", .flag = &only_run_file}, {"json", .flag = &json}, {0}};
    int operands;
    hw_status status = arguments_parse(argc, argv, options, &operands);
    if (status == HW_OK && only_run_file && json)
        status = hw_error_set(HW_ERR_ARGUMENT, "give --run-file or --json, not both. The JSON has the run file too.");
    if (status == HW_OK && operands != 1)
        status = hw_error_set(HW_ERR_ARGUMENT, "info takes one file, as in halowave info OUT.h5.");
    hw_reader *file = NULL;
    if (status == HW_OK) status = inspect_open(argv[1], &file);
    if (status == HW_OK) status = only_run_file ? print_run_file(file) : describe(file, json);
    hw_reader_close(file);
    return command_finish(status);
}

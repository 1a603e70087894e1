#include "program/inspect/contents.h"

#include <stdlib.h>

hw_status contents_of_axis(const hw_reader *file, const hw_array *centres, axis_contents *contents)
{
    stored_axis axis;
    const hw_status status = stored_axis_read(file, centres, centres->shape[0], &axis);
    double least = INFINITY, greatest = 0;
    for (hw_index cell = 0; status == HW_OK && axis.faces && cell < axis.cells; cell++) {
        least = fmin(least, fabs(axis.faces[cell + 1] - axis.faces[cell]));
        greatest = fmax(greatest, fabs(axis.faces[cell + 1] - axis.faces[cell]));
    }
    *contents = (axis_contents){
        hw_array_value(centres, 0), hw_array_value(centres, axis.cells - 1), axis.low, axis.high, least, greatest,
        greatest > 1.001 * least};
    stored_axis_release(&axis);
    return status;
}

hw_status contents_of_dataset(const hw_reader *file, stored_geometry geometry, const hw_array *dataset,
                              dataset_contents *contents)
{
    /* A diffusion run fails rather than store a value that is not finite. */
    *contents = (dataset_contents){.has_body = inspect_has_solver(file, "diffusion") && dataset->dimensions > 1};
    if (dataset->role == HW_ARRAY_HISTORY) {
        HW_TRY(hw_array_summarise(dataset, NULL, &contents->summary));
        contents->kind = CONTENTS_SAMPLES;
        return HW_OK;
    }
    if (!dataset->is_numeric || hw_array_count(dataset, NULL) == 0) return HW_OK;
    const hw_slab box = inspect_last_frame(dataset);
    if (hw_array_count(dataset, &box) == 1) {
        HW_TRY(hw_array_read(dataset, &box, HW_LONG_DOUBLE, &contents->value));
        contents->kind = CONTENTS_VALUE;
        return HW_OK;
    }
    HW_TRY(hw_array_summarise(dataset, &box, &contents->summary));
    if (contents->summary.min <= contents->summary.max && dataset->coordinates[dataset->dimensions - 1])
        HW_TRY(stored_grid_mean(file, geometry, dataset, &box, &contents->summary.mean));
    contents->kind = CONTENTS_RANGE;
    return HW_OK;
}

static hw_status report_grid(const hw_reader *file, stored_geometry geometry, report *root)
{
    report_text(root, "geometry", stored_geometry_name(geometry));
    report *cells = report_list(root, "cells"), *axes = report_object(root, "axes");
    hw_status status = HW_OK;
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *centres = file->arrays[which];
        if (centres->role != HW_ARRAY_AXIS) continue;
        axis_contents found;
        if (contents_of_axis(file, centres, &found) != HW_OK) status = HW_ERR_ARGUMENT;
        report_integer(cells, NULL, centres->shape[0]);
        report *axis = report_object(axes, centres->name);
        report_number(axis, "first_centre", found.first);
        report_number(axis, "last_centre", found.last);
        report_number(axis, "low", found.low);
        report_number(axis, "high", found.high);
        report_flag(axis, "graded", found.is_graded);
        if (found.is_graded) report_number(axis, "narrowest", found.narrowest);
        if (found.is_graded) report_number(axis, "widest", found.widest);
    }
    return status;
}

static void report_times(const hw_array *time, report *parent)
{
    const bool has_some = time && time->shape[0] > 0;
    report_number(parent, "first_time", has_some ? hw_array_value(time, 0) : NAN);
    report_number(parent, "last_time", has_some ? hw_array_value(time, time->shape[0] - 1) : NAN);
}

static void report_line(const hw_reader *file, const hw_array *dataset, report *line)
{
    report_text(line, "name", dataset->label);
    report_integer(line, "points", dataset->shape[1]);
    for (int end = 0; end < 2; end++) {
        double point[3];
        const int axes = inspect_line_end(file, dataset, end ? "to" : "from", point);
        report *list = report_list(line, end ? "to" : "from");
        for (int axis = 0; axis < axes; axis++) report_number(list, NULL, point[axis]);
    }
}

static void report_frames_and_history(const hw_reader *file, report *root)
{
    const bool has_frames = file->kind != HW_FILE_CHECKPOINT;
    report_integer(root, "frames", has_frames ? file->frames : 0);
    report_integer(root, "reserved_frames", has_frames ? file->reserved_frames : 0);
    report_times(has_frames ? file->time : NULL, root);
    report *history = report_object(root, "history");
    report_integer(history, "samples", file->samples);
    report_times(file->history_time, history);
    report *lines = report_list(history, "lines");
    for (hw_index which = 0; which < file->array_count; which++)
        if (inspect_is_line(file->arrays[which])) report_line(file, file->arrays[which], report_object(lines, NULL));
}

static void report_values(const hw_array *dataset, const dataset_contents *found, report *entry)
{
    if (found->kind == CONTENTS_VALUE && !dataset->is_integer) report_number(entry, "value", (double)found->value);
    if (found->kind == CONTENTS_VALUE && dataset->is_integer) {
        if (found->value < 0)
            report_integer(entry, "value", (int64_t)found->value);
        else
            report_unsigned(entry, "value", (uint64_t)found->value);
    }
    if (found->kind != CONTENTS_RANGE && found->kind != CONTENTS_SAMPLES) return;
    report_number(entry, "min", found->summary.min);
    report_number(entry, "max", found->summary.max);
    if (found->kind == CONTENTS_RANGE) report_number(entry, "mean", found->summary.mean);
    report_integer(entry, "not_finite", found->summary.others);
}

static hw_status report_datasets(const hw_reader *file, stored_geometry geometry, const hw_array *const *datasets,
                                 hw_index count, report *list)
{
    hw_status status = HW_OK;
    for (hw_index which = 0; which < count; which++) {
        const hw_array *dataset = datasets[which];
        if (inspect_is_coordinate(dataset)) continue;
        report *entry = report_object(list, NULL);
        report_text(entry, "name", dataset->name);
        report *shape = report_list(entry, "shape");
        for (int axis = 0; axis < dataset->dimensions && axis < HW_ARRAY_AXES; axis++)
            report_integer(shape, NULL, dataset->shape[axis]);
        report_text(entry, "type", dataset->type_name);
        report_flag(entry, "has_frames", dataset->in_time);
        dataset_contents found;
        if (contents_of_dataset(file, geometry, dataset, &found) != HW_OK) {
            report_text(entry, "error", hw_error_message());
            status = HW_ERR_ARGUMENT;
        }
        report_values(dataset, &found, entry);
    }
    return status;
}

hw_status contents_report(const hw_reader *file, stored_geometry geometry, report *root)
{
    report_text(root, "file", file->path);
    report_text(root, "state",
                file->kind == HW_FILE_PART         ? "unfinished"
                : file->kind == HW_FILE_CHECKPOINT ? "checkpoint"
                                                   : "finished");
    report_flag(root, "has_checkpoint", file->has_checkpoint);
    report_text(root, "solver", file->solver);
    report_text(root, "halowave_version", file->library_version);
    report_integer(root, "format_version", file->format_version);
    bool failed = report_grid(file, geometry, root) != HW_OK;
    report_frames_and_history(file, root);
    failed |= report_datasets(file, geometry, file->arrays, file->array_count, report_list(root, "datasets")) != HW_OK;
    const hw_index saved = file->kind == HW_FILE_FINISHED ? 0 : file->value_count;
    failed |= report_datasets(file, geometry, file->values, saved, report_list(root, "saved_values")) != HW_OK;
    report_text(root, "run_file", file->run_file);
    return failed ? HW_ERR_ARGUMENT : HW_OK;
}

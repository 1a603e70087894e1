/* halowave info: what an output holds. */
#include "program/allocate.h"
#include "program/commands/arguments.h"
#include "program/commands/commands.h"
#include "program/commands/outputs.h"
#include "program/inspect/history.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_attribute(const stored_file *file, const char *label, const char *name)
{
    char *text = stored_attribute(file, name);
    if (text) printf("%-12s%s\n", label, text);
    free(text);
}

static void print_state(const stored_file *file)
{
    const char *ending = output_extension(file->path);
    if (strcmp(ending, ".part") != 0) return;
    char *checkpoint = allocate_text("%.*s.checkpoint", (int)(ending - file->path), file->path);
    printf("%-12sunfinished%s: still running, or continue it with halowave run --resume\n", "state",
           access(checkpoint, F_OK) == 0 ? ", with a checkpoint" : "");
    free(checkpoint);
}

static void print_frames(const stored_file *file)
{
    if (file->reserved_frames == 0) return;
    const stored_dataset *time = stored_find(file, "time");
    printf("%-12s%lld", "frames", (long long)file->frames);
    if (file->frames < file->reserved_frames) printf(" of %lld", (long long)file->reserved_frames);
    if (file->frames > 0) printf(", t = %g", stored_value(time, 0));
    if (file->frames > 1) printf(" to %g", stored_value(time, file->frames - 1));
    putchar('\n');
}

static void print_history(const stored_history *history)
{
    if (!history->time) return;
    printf("%-12s%lld sample%s", "history", (long long)history->samples, history->samples == 1 ? "" : "s");
    if (history->samples > 0) printf(", t = %g", stored_value(history->time, 0));
    if (history->samples > 1) printf(" to %g", stored_value(history->time, history->samples - 1));
    putchar('\n');
}

static bool is_axis(const stored_dataset *dataset)
{
    return strlen(dataset->name) == 1 && strchr("xyz", dataset->name[0]) && dataset->numeric && dataset->length == 1 &&
           dataset->shape[0] > 0;
}

static void print_grid(const stored_file *file)
{
    int axes = 0;
    for (int which = 0; which < file->count; which++)
        if (is_axis(&file->datasets[which]))
            printf(axes++ ? " x %lld" : "cells       %lld", (long long)file->datasets[which].shape[0]);
    if (axes > 0) putchar('\n');
    for (const stored_dataset *axis = file->datasets; axis < file->datasets + file->count; axis++)
        if (is_axis(axis))
            printf("%-12scentres from %g to %g\n", axis->name, stored_value(axis, 0),
                   stored_value(axis, axis->shape[0] - 1));
}

static hw_status print_values(const stored_dataset *dataset)
{
    stored_box box = stored_whole(dataset);
    if (!dataset->numeric || stored_values(dataset) == 0) return HW_OK;
    if (dataset->in_time) {
        box.start[0] = box.count[0] - 1;
        box.count[0] = 1;
        fputs(dataset->length > 1 ? "last frame: " : "last value: ", stdout);
    }
    if (stored_box_values(dataset, &box) == 1) {
        long double value; /* which holds 64-bit integers exactly */
        HW_TRY(stored_read(dataset, &box, H5T_NATIVE_LDOUBLE, &value));
        printf(H5Tget_class(dataset->type) == H5T_FLOAT ? "%.10Lg" : "%.0Lf", value);
        return HW_OK;
    }
    stored_summary summary;
    HW_TRY(stored_summarise(dataset, &box, &summary));
    printf("min %g, max %g, mean %g", summary.min, summary.max, summary.mean);
    if (summary.others > 0) printf("; %lld not finite", (long long)summary.others);
    return HW_OK;
}

/* No mean: the samples are unevenly spaced, and thinned in favour of the extremes. */
static hw_status print_samples(const stored_dataset *dataset)
{
    const stored_box box = stored_whole(dataset);
    stored_summary summary;
    HW_TRY(stored_summarise(dataset, &box, &summary));
    if (summary.min > summary.max) {
        fputs("no values yet", stdout);
        return HW_OK;
    }
    printf("whole run: min %g, max %g", summary.min, summary.max);
    if (summary.others > 0) printf("; %lld without a value", (long long)summary.others);
    return HW_OK;
}

static hw_status print_dataset(const stored_history *history, const stored_dataset *stored)
{
    const bool stepwise = history_holds(history, stored);
    stored_dataset written = *stored;
    if (stepwise) written.shape[0] = history->samples;
    const stored_dataset *dataset = &written;
    const hid_t type = dataset->type;
    const char *kind = H5Tget_class(type) == H5T_FLOAT ? "float" : H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int";
    char *shape = stored_format_shape(dataset);
    char *type_name = allocate_text(dataset->numeric ? "%s%zu" : "other", kind, 8 * H5Tget_size(type));
    printf("/%-18s %-18s %-8s ", dataset->name, shape, type_name);
    free(shape);
    free(type_name);
    const hw_status status = stepwise ? print_samples(dataset) : print_values(dataset);
    putchar('\n');
    return status;
}

static hw_status print_file(const stored_file *file)
{
    printf("%-12s%s\n", "file", file->path);
    print_state(file);
    print_attribute(file, "solver", "solver");
    print_attribute(file, "halowave", "halowave_version");
    print_attribute(file, "format", "format_version");
    print_grid(file);
    if (strcmp(output_extension(file->path), ".checkpoint") == 0) /* its /time is only a mark */
        printf("%-12sa checkpoint, which halowave run --resume uses together with the .part file\n", "state");
    else
        print_frames(file);
    stored_history history;
    hw_status status = history_find(file, &history); /* one unreadable dataset does not hide the others */
    print_history(&history);
    putchar('\n');
    for (const stored_dataset *dataset = file->datasets; dataset < file->datasets + file->count; dataset++)
        if (!is_axis(dataset) && strcmp(dataset->name, "time") != 0 && print_dataset(&history, dataset) != HW_OK)
            status = HW_ERR_ARGUMENT;
    char *run_file = stored_attribute(file, "run_file");
    if (run_file && *run_file) printf("\nRun file:\n%s", run_file);
    free(run_file);
    return status;
}

static hw_status print_run_file(const stored_file *file)
{
    char *text = stored_attribute(file, "run_file");
    if (!text) return hw_error_set(HW_ERR_ARGUMENT, "%s holds no run file: halowave did not write it.", file->path);
    fputs(text, stdout);
    free(text);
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
    stored_file file = {0};
    if (status == HW_OK) status = stored_open(argv[1], &file);
    if (status == HW_OK) status = only_run_file ? print_run_file(&file) : print_file(&file);
    stored_close(&file);
    return command_finish(status);
}

#include "program/commands/outputs.h"

#include "program/allocate.h"
#include "program/inspect/inspect.h"

#include <halowave/output.h>
#include <halowave/reader.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

const char *output_extension(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

char *output_default(const char *run_path)
{
    const char *name = basename(run_path);
    return allocate_text("%.*s.h5", (int)(output_extension(name) - name), name);
}

bool output_replaces(const char *output, const char *path)
{
    struct stat wanted, found;
    bool same = false;
    for (hw_output_file which = 0; which < HW_FILE_KINDS && !same && stat(path, &wanted) == 0; which++) {
        char *replaced = allocated(hw_output_file_path(output, which));
        same = stat(replaced, &found) == 0 && found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino;
        free(replaced);
    }
    return same;
}

static hw_status check_name(const char *path)
{
    const char *ending = output_extension(path);
    if (strcmp(ending, ".part") == 0 || strcmp(ending, ".checkpoint") == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "%s is what an unfinished run keeps. Name its output: -o %.*s.", path,
                            (int)(ending - path), path);
    static const char *const others[] = {".png", ".svg", ".pdf", ".gif", ".csv"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcasecmp(ending, others[i]) == 0)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the output is HDF5, so it cannot be named %s. Give -o %.*s.h5; pictures and tables "
                                "go beside it, or come from halowave plot and table.",
                                path, (int)(ending - path), path);
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return hw_error_set(HW_ERR_ARGUMENT, "the output %s is a folder or a device. Give -o a file's name.", path);
    return HW_OK;
}

static hw_status spare_inputs(const run_file *file, const char *replaced)
{
    HW_TRY(run_file_spare_inputs(file, replaced));
    const char *key, *path;
    for (int position = 0; (path = run_file_input_at(file, position, &key)); position++) {
        const char *colon = run_file_dataset_colon(run_file_find(file, key));
        if (colon && hw_dataset_reads_file(path, colon + 1, replaced))
            return run_file_error(
                file, key, "takes its values from %s, which would be overwritten. Give -o another name.", replaced);
    }
    return HW_OK;
}

hw_status output_check(const run_file *file, const char *output, bool may_exist)
{
    hw_status status = check_name(output);
    for (hw_output_file which = 0; which < HW_FILE_KINDS && status == HW_OK; which++) {
        char *path = allocated(hw_output_file_path(output, which));
        if (which == HW_FILE_FINISHED) status = check_name(path);
        if (status == HW_OK) status = spare_inputs(file, path);
        free(path);
    }
    if (status != HW_OK || may_exist || access(output, F_OK) != 0) return status;
    return hw_error_set(HW_ERR_ARGUMENT, "%s exists already. Replace it with --force, or give -o another name.",
                        output);
}

/* A comparison of Mandelbrot's schedules is a run's output with timings added. */
static bool has_timings(const hw_reader *file)
{
    return inspect_is_comparison(file) || hw_reader_find(file, "seconds/block");
}

hw_status output_spare_run(const char *output)
{
    hw_status status = HW_OK;
    for (hw_output_file which = HW_FILE_FINISHED; which <= HW_FILE_PART && status == HW_OK; which++) {
        char *path = allocated(hw_output_file_path(output, which));
        hw_reader *file = NULL;
        struct stat kind;
        if (stat(path, &kind) == 0 && S_ISREG(kind.st_mode) && hw_reader_open(path, &file) == HW_OK &&
            !has_timings(file))
            status = hw_error_set(HW_ERR_ARGUMENT,
                                  "%s holds the results of a run, which compare would replace with timings. Give it "
                                  "another name, as in -o timings.h5.",
                                  path);
        hw_reader_close(file);
        free(path);
    }
    return status;
}

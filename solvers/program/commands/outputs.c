#include "program/commands/outputs.h"

#include "program/allocate.h"

#include <halowave/output.h>
#include <halowave/reader.h>
#include <stdlib.h>
#include <string.h>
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

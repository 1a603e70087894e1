/* The names of a run's files, its lock, and which files it may replace or remove. */
#include "output/output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const endings[HW_FILE_KINDS] = {"", ".part", ".checkpoint", ".new", ".lock"};

/* For free(); NULL if it is no link. Its last target need not exist yet. */
static char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *found = NULL, target[PATH_MAX];
    ssize_t length;
    for (int links = 0; links < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; links++) {
        const int folder = *target == '/' ? 0 : (int)(basename(path) - path);
        char *next;
        if (asprintf(&next, "%.*s%.*s", folder, path, (int)length, target) < 0) break;
        free(found);
        path = found = next;
    }
    return found;
}

char *hw_output_file_path(const char *path, hw_output_file which)
{
    if (!path || (unsigned)which >= HW_FILE_KINDS) return NULL;
    /* A link to another disk must stay a link, and the rename must happen on that disk. */
    char *target = follow_links(path), *joined;
    if (asprintf(&joined, "%s%s", target ? target : path, endings[which]) < 0) joined = NULL;
    free(target);
    return joined;
}

hw_output_file hwi_path_kind(const char *path)
{
    const char *ending = strrchr(path, '.');
    for (hw_output_file which = HW_FILE_PART; ending && which < HW_FILE_KINDS; which++)
        if (strcmp(ending, endings[which]) == 0) return which;
    return HW_FILE_FINISHED;
}

hw_status hwi_paths_set(hw_output *output, const char *path)
{
    if (!path || !*path) return hw_error_set(HW_ERR_ARGUMENT, "the output has no name.");
    for (hw_output_file which = 0; which < HW_FILE_KINDS; which++)
        if (!(output->paths[which] = hw_output_file_path(path, which))) return hwi_out_of_memory("an output");
    return HW_OK;
}

/* Whether the output named by the first `length` bytes of `path` has a run that is alive or can be resumed. */
static bool is_unfinished(const char *path, int length)
{
    static const hw_output_file signs[] = {HW_FILE_PART, HW_FILE_CHECKPOINT, HW_FILE_LOCK};
    bool found = false;
    for (size_t sign = 0; sign < sizeof signs / sizeof *signs; sign++) {
        char *name;
        if (asprintf(&name, "%.*s%s", length, path, endings[signs[sign]]) < 0) return true;
        found |= hwi_path_exists(name);
        free(name);
    }
    return found;
}

static hw_status check_name(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return hw_error_set(HW_ERR_ARGUMENT, "cannot write %s: it is %s. Name a file.", path,
                            S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    const char *ending = strrchr(path, '.');
    if (hwi_path_kind(path) != HW_FILE_FINISHED && is_unfinished(path, (int)(ending - path)))
        return hw_error_set(HW_ERR_ARGUMENT, "%s belongs to the unfinished run of %.*s. Choose another name.", path,
                            (int)(ending - path), path);
    return HW_OK;
}

static hw_status refuse_foreign_file(const hw_output *output, hw_output_file which)
{
    return hw_error_set(HW_ERR_ARGUMENT,
                        "writing %s would remove %s, which no run has left there. Move it, or choose another name.",
                        output->desc.path, output->paths[which]);
}

/* A lock is empty, and a run that is killed with a temporary file leaves its lock too. */
static hw_status take_lock(hw_output *output)
{
    struct stat lock;
    const bool was_locked = stat(output->paths[HW_FILE_LOCK], &lock) == 0;
    if (was_locked && lock.st_size > 0) return refuse_foreign_file(output, HW_FILE_LOCK);
    HW_TRY(hwi_lock_take(output->paths[HW_FILE_LOCK], output->desc.path, &output->lock));
    output->owns_temporary = was_locked || !hwi_path_exists(output->paths[HW_FILE_TEMPORARY]);
    return output->owns_temporary ? HW_OK : refuse_foreign_file(output, HW_FILE_TEMPORARY);
}

static hw_status check_nothing_there(const hw_output *output)
{
    const char *path = output->desc.path, *part = output->paths[HW_FILE_PART];
    const char *checkpoint = output->paths[HW_FILE_CHECKPOINT];
    const char *replace = output->desc.replace_option, *resume = output->desc.resume_option;
    if (hwi_path_exists(path))
        return hw_error_set(HW_ERR_ARGUMENT, "%s exists. Replace it with %s, or choose another name.", path, replace);
    if (hwi_path_exists(checkpoint) && !hwi_path_exists(part))
        return hw_error_set(
            HW_ERR_ARGUMENT,
            "%s holds an unfinished run. Put %s beside it and continue with %s, or start again with %s.", checkpoint,
            part, resume, replace);
    if (hwi_path_exists(checkpoint) || hwi_part_has_progress(part))
        return hw_error_set(HW_ERR_ARGUMENT, "%s holds an unfinished run. Continue it with %s, or start again with %s.",
                            part, resume, replace);
    return HW_OK;
}

hw_status hwi_paths_lock(hw_output *output)
{
    HW_TRY(check_name(output->desc.path));
    HW_TRY(take_lock(output));
    return output->desc.flags & (HW_OUTPUT_REPLACE | HW_OUTPUT_RESUME) ? HW_OK : check_nothing_there(output);
}

void hwi_paths_release(hw_output *output)
{
    if (output->owns_temporary) {
        const bool wanted = output->has_progress || hwi_path_exists(output->paths[HW_FILE_CHECKPOINT]);
        if (output->phase == HWI_WRITING && !wanted) unlink(output->paths[HW_FILE_PART]);
        unlink(output->paths[HW_FILE_TEMPORARY]);
    }
    hwi_lock_release(&output->lock);
}

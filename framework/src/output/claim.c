/* Which files are this run's to replace or remove. */
#include "output/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const endings[HWI_PATHS] = {"", ".part", ".new", ".checkpoint", ".lock"};

hw_status hwi_claim_name(hw_output *output, const char *path)
{
    if (!path || !*path) return hw_error_set(HW_ERR_ARGUMENT, "the output has no name.");
    /* A link to another disk must stay a link, and the rename must happen on that disk. */
    struct stat status;
    char *target = lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    bool made = true;
    for (int which = 0; made && which < HWI_PATHS; which++) {
        char *joined;
        made = asprintf(&joined, "%s%s", target ? target : path, endings[which]) >= 0;
        if (made) output->paths[which] = joined;
    }
    free(target);
    return made ? HW_OK : hwi_out_of_memory("an output");
}

/* Whether the output named by the first `length` bytes of `path` has a run that is alive or can be resumed. */
static bool is_unfinished(const char *path, int length)
{
    static const hwi_path signs[] = {HWI_PART_PATH, HWI_CHECKPOINT_PATH, HWI_LOCK_PATH};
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
    for (int which = HWI_PART_PATH; ending && which < HWI_PATHS; which++)
        if (strcmp(ending, endings[which]) == 0 && is_unfinished(path, (int)(ending - path)))
            return hw_error_set(HW_ERR_ARGUMENT, "%s belongs to the unfinished run of %.*s. Choose another name.", path,
                                (int)(ending - path), path);
    return HW_OK;
}

static hw_status refuse_stranger(const hw_output *output, hwi_path which)
{
    return hw_error_set(HW_ERR_ARGUMENT,
                        "writing %s would remove %s, which no run has left there. Move it, or choose another name.",
                        output->desc.path, output->paths[which]);
}

/* A lock is empty, and a run that is killed with a draft leaves its lock too. */
static hw_status take_lock(hw_output *output)
{
    struct stat lock;
    const bool was_locked = stat(output->paths[HWI_LOCK_PATH], &lock) == 0;
    if (was_locked && lock.st_size > 0) return refuse_stranger(output, HWI_LOCK_PATH);
    HW_TRY(hwi_lock_take(output->paths[HWI_LOCK_PATH], output->desc.path, &output->lock));
    output->owns_draft = was_locked || !hwi_path_exists(output->paths[HWI_DRAFT_PATH]);
    return output->owns_draft ? HW_OK : refuse_stranger(output, HWI_DRAFT_PATH);
}

static hw_status check_nothing_there(const hw_output *output)
{
    const char *path = output->desc.path, *part = output->paths[HWI_PART_PATH];
    const char *checkpoint = output->paths[HWI_CHECKPOINT_PATH];
    if (hwi_path_exists(path))
        return hw_error_set(HW_ERR_ARGUMENT, "%s exists. Replace it with --force, or choose another name.", path);
    if (hwi_path_exists(checkpoint) && !hwi_path_exists(part))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "%s holds an unfinished run. Put %s beside it and continue with --resume, or start again "
                            "with --force.",
                            checkpoint, part);
    if (hwi_path_exists(checkpoint) || hwi_part_has_progress(part))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "%s holds an unfinished run. Continue it with --resume, or start again with --force.",
                            part);
    return HW_OK;
}

hw_status hwi_claim_take(hw_output *output)
{
    HW_TRY(check_name(output->desc.path));
    HW_TRY(take_lock(output));
    return output->desc.flags & (HW_OUTPUT_REPLACE | HW_OUTPUT_RESUME) ? HW_OK : check_nothing_there(output);
}

void hwi_claim_release(hw_output *output)
{
    if (output->owns_draft) {
        const bool wanted = output->has_progress || hwi_path_exists(output->paths[HWI_CHECKPOINT_PATH]);
        if (output->phase == HWI_WRITING && !wanted) unlink(output->paths[HWI_PART_PATH]);
        unlink(output->paths[HWI_DRAFT_PATH]);
    }
    hwi_lock_release(&output->lock);
}

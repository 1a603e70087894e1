#include "program/inspect/repeat.h"

#include "program/allocate.h"

#include <halowave/reader.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool repeat_is_same_run(const char *path, const char *resolved)
{
    hw_reader *file;
    const bool same = hw_reader_open(path, &file) == HW_OK && file->run_file && strcmp(file->run_file, resolved) == 0;
    hw_reader_close(file);
    return same;
}

static hw_status check_same_run(const solver_job *job, const char *path)
{
    if (access(path, F_OK) != 0 || repeat_is_same_run(path, job->resolved)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "%s is the output of a different run, so it cannot be resumed. Replace it with "
                        "--force, or give -o another name.",
                        path);
}

hw_status repeat_check(const solver_job *job)
{
    if (!job->resume || job->force) return HW_OK;
    hw_status status = HW_OK;
    for (hw_output_file which = 0; which <= HW_FILE_CHECKPOINT && job->rank == 0 && status == HW_OK; which++) {
        char *path = allocated(hw_output_file_path(job->output, which));
        status = check_same_run(job, path);
        free(path);
    }
    return hw_error_agree(job->comm, status);
}

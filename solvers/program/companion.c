#include "program/companion.h"

#include "program/allocate.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

char *companion_path(const char *output, const char *ending)
{
    const char *dot = strrchr(output, '.');
    const size_t stem = dot && strcasecmp(dot, ".h5") == 0 ? (size_t)(dot - output) : strlen(output);
    return allocate_text("%.*s%s", (int)stem, output, ending);
}

static hw_status check_free(const solver_job *job, const char *path)
{
    if (access(path, F_OK) != 0) return HW_OK;
    HW_TRY(run_file_spare_inputs(job->file, path));
    if (job->force || job->resume) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s exists already. Replace it with --force, or give -o another name.", path);
}

hw_status companion_check(const solver_job *job, const char *path)
{
    return hw_error_agree(job->comm, job->rank == 0 ? check_free(job, path) : HW_OK);
}

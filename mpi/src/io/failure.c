#include "io/failure.h"

#include "object/errhandler.h"

#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 240 }; /* of a longer name only the end is shown, which leaves space for the cause */

static int class_of(int cause)
{
    switch (cause) {
    case ENOENT: return MPI_ERR_NO_SUCH_FILE;
    case EEXIST: return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM: return MPI_ERR_ACCESS;
    case EROFS: return MPI_ERR_READ_ONLY;
    case ENOSPC:
    case EFBIG: return MPI_ERR_NO_SPACE;
    case EDQUOT: return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY: return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR: return MPI_ERR_BAD_FILE;
    case ENOMEM: return MPI_ERR_NO_MEM;
    default: return MPI_ERR_IO;
    }
}

int hwm_fail_on_file(const char *verb, const char *name, int cause)
{
    int64_t cut = hwm_max((int64_t)strlen(name) - NAME_BYTES, 0);
    return hwm_fail(class_of(cause), "cannot %s \"%s%s\": %s", verb, cut ? "..." : "", name + cut, strerror(cause));
}

void hwm_error_save(hwm_saved_error *saved, int code)
{
    if (!code || saved->code) return;
    const char *text = hwm_failure_text(code);
    saved->code = code;
    snprintf(saved->text, sizeof saved->text, "%s", text ? text : hwm_error_text(code));
}

int hwm_error_restore(const hwm_saved_error *saved)
{
    return saved->code ? hwm_fail(saved->code, "%s", saved->text) : MPI_SUCCESS;
}

/* Decoders for the calls on a file. */
#ifndef HWM_API_FILE_CALL_H
#define HWM_API_FILE_CALL_H

#include "api/owner.h"
#include "io/file.h"

/** The file, whose handler then gets the call's errors; or NULL. For a call from hwm_enter_without_file. */
static inline hwm_file *hwm_arg_file(hwm_call *call, MPI_File fh)
{
    hwm_file *file = hwm_arg_object(call, "fh", fh, HWM_KIND_FILE);
    if (file) hwm_call_set_errhandler(call, &file->comm->object, file->comm->errhandler);
    return file;
}

/** Begin a call whose errors go to the handler of MPI_FILE_NULL. */
static inline hwm_call hwm_enter_without_file(hwm_site site)
{
    return hwm_enter_file(site, MPI_FILE_NULL).call;
}

/** Whether a collective call on `comm`, which may be NULL, goes on. It does even with wrong arguments, so that the
 *  other ranks fail too instead of waiting, unless the error is about to end the job. */
static inline bool hwm_joins(const hwm_call *call, hwm_comm *comm, hwm_call_mode mode)
{
    if (!comm || (call->error && call->errhandler->fatal)) return false;
    if (hwm_checking) hwm_check_collective_order(comm, mode, 0);
    return true;
}

/** The same for a blocking call on `file`, which may be NULL. */
static inline bool hwm_joins_file(const hwm_call *call, const hwm_file *file)
{
    return file && hwm_joins(call, file->comm, HWM_BLOCKING);
}

static inline void hwm_require_seekable(hwm_call *call, const hwm_file *file)
{
    HWM_REQUIRE(call, !(file->amode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION,
                "\"%s\" was opened with MPI_MODE_SEQUENTIAL, so only accesses at the shared pointer are allowed",
                file->descriptor.name);
}

static inline void hwm_arg_offset(hwm_call *call, const char *name, MPI_Offset offset)
{
    HWM_REQUIRE(call, offset >= 0, MPI_ERR_ARG, "%s = %lld is negative", name, (long long)offset);
}

#endif

/* The error paths of api/call.h. */
#include "api/call.h"

#include "boot/boot.h"
#include "object/errhandler.h"

_Atomic hwm_phase hwm_library_phase;

int hwm_wrong_phase(void)
{
    return hwm_fail(MPI_ERR_OTHER, "called %s",
                    hwm_library_phase == HWM_BEFORE_INIT ? "before MPI_Init"
                                                         : "after MPI_Finalize, or that of the last session");
}

static const struct {
    const char *noun, *null_name;
    const void *null;
    int error;
} kinds[] = {
    [HWM_KIND_COMM] = {"a communicator", "MPI_COMM_NULL", MPI_COMM_NULL, MPI_ERR_COMM},
    [HWM_KIND_GROUP] = {"a group", "MPI_GROUP_NULL", MPI_GROUP_NULL, MPI_ERR_GROUP},
    [HWM_KIND_DATATYPE] = {"a datatype", "MPI_DATATYPE_NULL", MPI_DATATYPE_NULL, MPI_ERR_TYPE},
    [HWM_KIND_OP] = {"an operation", "MPI_OP_NULL", MPI_OP_NULL, MPI_ERR_OP},
    [HWM_KIND_INFO] = {"an info object", "MPI_INFO_NULL", MPI_INFO_NULL, MPI_ERR_INFO},
    [HWM_KIND_ERRHANDLER] = {"an error handler", "MPI_ERRHANDLER_NULL", MPI_ERRHANDLER_NULL, MPI_ERR_ERRHANDLER},
    [HWM_KIND_WIN] = {"a window", "MPI_WIN_NULL", MPI_WIN_NULL, MPI_ERR_WIN},
    [HWM_KIND_REQUEST] = {"a request", "MPI_REQUEST_NULL", MPI_REQUEST_NULL, MPI_ERR_REQUEST},
    [HWM_KIND_MESSAGE] = {"a message", "MPI_MESSAGE_NULL", MPI_MESSAGE_NULL, MPI_ERR_REQUEST},
    [HWM_KIND_FILE] = {"a file", "MPI_FILE_NULL", MPI_FILE_NULL, MPI_ERR_FILE},
    [HWM_KIND_SESSION] = {"a session", "MPI_SESSION_NULL", MPI_SESSION_NULL, MPI_ERR_SESSION},
};

static int bad_handle(const char *prefix, const char *name, const void *handle, hwm_kind kind)
{
    int error = kinds[kind].error;
    if (handle == kinds[kind].null) return hwm_fail(error, "%s%s is %s", prefix, name, kinds[kind].null_name);
    if (kind == HWM_KIND_COMM && (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF))
        return hwm_fail(error,
                        "%s%s is %s, which exists only from MPI_Init to MPI_Finalize; a session makes its own with "
                        "MPI_Comm_create_from_group",
                        prefix, name, handle == MPI_COMM_WORLD ? hwm_world.name : hwm_self.name);
    for (hwm_kind other = HWM_KIND_COMM; other < HWM_KINDS; other++)
        if (hwm_object_find(handle, other))
            return hwm_fail(error, "%s%s is %s, not %s", prefix, name, kinds[other].noun, kinds[kind].noun);
    return hwm_fail(error, "%s%s = %#jx is not %s: it has been freed, or was never set", prefix, name,
                    (uintmax_t)(uintptr_t)handle, kinds[kind].noun);
}

int hwm_bad_handle(const char *name, const void *handle, hwm_kind kind)
{
    return bad_handle("", name, handle, kind);
}

int hwm_bad_span(const char *prefix, const void *buffer, MPI_Count count, MPI_Datatype datatype)
{
    /* The standard's names are buf and datatype, sendbuf and sendtype, origin_addr and origin_datatype. */
    bool one_word = *prefix && prefix[strlen(prefix) - 1] != '_';
    const char *type_name = one_word ? "type" : "datatype", *buffer_name = *prefix && !one_word ? "addr" : "buf";
    const hwm_datatype *type = hwm_datatype_find(datatype);
    MPI_Count bytes;
    if (count < 0) return hwm_fail(MPI_ERR_COUNT, "%scount = %lld is negative", prefix, (long long)count);
    if (count == 0 && datatype == MPI_DATATYPE_NULL) return MPI_SUCCESS; /* MPICH allows it, so programs do it */
    if (!type) return bad_handle(prefix, type_name, datatype, HWM_KIND_DATATYPE);
    if (!type->committed)
        return hwm_fail(MPI_ERR_TYPE, "%s%s is not committed; call MPI_Type_commit first", prefix, type_name);
    if (__builtin_mul_overflow(count, type->size, &bytes))
        return hwm_fail(MPI_ERR_COUNT, "%scount = %lld items of %lld bytes are more than any memory holds", prefix,
                        (long long)count, (long long)type->size);
    if (bytes == 0) return MPI_SUCCESS;
    if (buffer == MPI_IN_PLACE)
        return hwm_fail(MPI_ERR_BUFFER, "%s%s is MPI_IN_PLACE, which is not allowed here", prefix, buffer_name);
    /* NULL is also MPI_BOTTOM, which is valid with a type made of absolute addresses. */
    if (!buffer && type->true_lower_bound == 0)
        return hwm_fail(MPI_ERR_BUFFER, "%s%s is NULL, but %scount = %lld", prefix, buffer_name, prefix,
                        (long long)count);
    return MPI_SUCCESS;
}

int hwm_bad_rank(const char *name, int rank, const hwm_comm *comm)
{
    const char *special = rank == MPI_ANY_SOURCE  ? " (MPI_ANY_SOURCE)"
                          : rank == MPI_PROC_NULL ? " (MPI_PROC_NULL)"
                                                  : "";
    return hwm_fail(MPI_ERR_RANK, "%s = %d%s is not a rank of %s%s, whose ranks are 0 to %d", name, rank, special,
                    comm->is_inter ? "the remote group of " : "", *comm->name ? comm->name : "the communicator",
                    comm->peers->size - 1);
}

/* Since MPI 4.0 an error that belongs to no object goes to MPI_COMM_SELF. Older programs expect MPI_COMM_WORLD, which
 * is therefore used as long as MPI_COMM_SELF has its initial handler. */
static hwm_comm *default_subject(void)
{
    if (!hwm_world.object.handle) return NULL;
    return hwm_self.errhandler == &hwm_errors_are_fatal ? &hwm_world : &hwm_self;
}

int hwm_raise_on(const char *name, hwm_comm *comm, hwm_object *subject, hwm_errhandler *errhandler, int error)
{
    if (!comm) comm = default_subject();
    if (!errhandler && comm) {
        subject = &comm->object;
        errhandler = comm->errhandler;
    }
    const char *text = hwm_failure_text(error);
    if (!text) text = hwm_error_text(error);
    bool named = hwm_text_names_call(text);
    if (!errhandler || errhandler->fatal) {
        hwm_boot_elect_reporter(); /* before the search for the line, which takes long */
        hwm_die("%s: %s%s%s (%s)", hwm_site_text(0, hwm_site_outside(__builtin_return_address(0))).text,
                named ? "" : name, named ? "" : ": ", text, hwm_error_name(hwm_error_class(error)));
    }
    /* MPI_Error_string then names the call too; once, though a callback may pass an error up through several. */
    if (!named) hwm_fail(error, "%s: %s", name, text);
    return hwm_errhandler_call(errhandler, subject->handle, error);
}

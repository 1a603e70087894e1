/* What the entry points of the collectives share. A collective has one body, which decodes its arguments and ends with
 * hwm_run_and_leave; HWM_FORMS stamps out the blocking, non-blocking and persistent functions that call it. */
#ifndef HWM_API_COLLECTIVE_FORMS_H
#define HWM_API_COLLECTIVE_FORMS_H

#include "api/communicator.h"
#include "coll/collective.h"

#include <stdlib.h>

/** How a collective was called. */
typedef struct hwm_form {
    hwm_site site;
    MPI_Comm comm;
    hwm_call_mode call_mode;
    MPI_Request *request;
    MPI_Info info;
} hwm_form;

#define HWM_SPREAD(...) __VA_ARGS__

/** Defines MPI_Name, MPI_Iname and MPI_Name_init, each followed by `suffix`. `parameters` are those before the
 *  communicator and end with a comma; `arguments` begin with one and follow the form in the call of `body`. */
#define HWM_FORMS(Name, Iname, suffix, body, parameters, arguments)                                          \
    int PMPI_##Name##suffix(HWM_SPREAD parameters MPI_Comm comm)                                             \
    {                                                                                                        \
        return body(&(hwm_form){HWM_HERE, comm, HWM_BLOCKING, NULL, NULL} HWM_SPREAD arguments);             \
    }                                                                                                        \
    int PMPI_##Iname##suffix(HWM_SPREAD parameters MPI_Comm comm, MPI_Request *request)                      \
    {                                                                                                        \
        return body(&(hwm_form){HWM_HERE, comm, HWM_NONBLOCKING, request, NULL} HWM_SPREAD arguments);       \
    }                                                                                                        \
    int PMPI_##Name##_init##suffix(HWM_SPREAD parameters MPI_Comm comm, MPI_Info info, MPI_Request *request) \
    {                                                                                                        \
        return body(&(hwm_form){HWM_HERE, comm, HWM_PERSISTENT, request, info} HWM_SPREAD arguments);        \
    }                                                                                                        \
    HWM_ALIAS(Name##suffix);                                                                                 \
    HWM_ALIAS(Iname##suffix);                                                                                \
    HWM_ALIAS(Name##_init##suffix)

/** Applies `SIGNATURE(Name, Iname, suffix, body, Count, Displacement)` for small and for large counts. */
#define HWM_COLLECTIVE(SIGNATURE, Name, Iname, body) \
    SIGNATURE(Name, Iname, , body, int, int);        \
    SIGNATURE(Name, Iname, _c, body, MPI_Count, MPI_Aint)

/** An array of int, MPI_Count or MPI_Aint. */
typedef struct hwm_integers {
    const void *values;
    size_t width;
} hwm_integers;

#define HWM_INTEGERS(array) ((hwm_integers){array, sizeof *(array)})

static inline int64_t hwm_integer_at(hwm_integers array, int index)
{
    return array.width == sizeof(int) ? ((const int *)array.values)[index] : ((const int64_t *)array.values)[index];
}

/** The user's description of a buffer of blocks, in any of the plain, v and w forms. */
typedef struct hwm_side {
    enum { HWM_PLAIN, HWM_V, HWM_W } form;
    const void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    hwm_integers counts, displacements;
    const MPI_Datatype *types;
} hwm_side;

#define HWM_PLAIN_SIDE(data, items, datatype) (&(hwm_side){HWM_PLAIN, data, .count = (items), .type = (datatype)})
#define HWM_V_SIDE(data, items, offsets, datatype)                                                   \
    (&(hwm_side){HWM_V, data, .counts = HWM_INTEGERS(items), .displacements = HWM_INTEGERS(offsets), \
                 .type = (datatype)})
#define HWM_W_SIDE(data, items, offsets, datatypes)                                                  \
    (&(hwm_side){HWM_W, data, .counts = HWM_INTEGERS(items), .displacements = HWM_INTEGERS(offsets), \
                 .types = (datatypes)})

/* The signatures that ordinary and neighbourhood collectives have in common. Their bodies take two sides. */
// clang-format off
#define HWM_PLAIN_TO_PLAIN(Name, Iname, suffix, body, Count, Displacement)                                             \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, Count sendcount, MPI_Datatype sendtype,                                            \
               void *recvbuf, Count recvcount, MPI_Datatype recvtype,),                                                \
              (, HWM_PLAIN_SIDE(sendbuf, sendcount, sendtype), HWM_PLAIN_SIDE(recvbuf, recvcount, recvtype)))

#define HWM_PLAIN_TO_V(Name, Iname, suffix, body, Count, Displacement)                                                 \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, Count sendcount, MPI_Datatype sendtype,                                            \
               void *recvbuf, const Count recvcounts[], const Displacement displs[], MPI_Datatype recvtype,),          \
              (, HWM_PLAIN_SIDE(sendbuf, sendcount, sendtype), HWM_V_SIDE(recvbuf, recvcounts, displs, recvtype)))

#define HWM_V_TO_V(Name, Iname, suffix, body, Count, Displacement)                                                     \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, const Count sendcounts[], const Displacement sdispls[], MPI_Datatype sendtype,     \
               void *recvbuf, const Count recvcounts[], const Displacement rdispls[], MPI_Datatype recvtype,),         \
              (, HWM_V_SIDE(sendbuf, sendcounts, sdispls, sendtype),                                                   \
                 HWM_V_SIDE(recvbuf, recvcounts, rdispls, recvtype)))

#define HWM_W_TO_W(Name, Iname, suffix, body, Count, Displacement)                                                     \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, const Count sendcounts[], const Displacement sdispls[],                            \
               const MPI_Datatype sendtypes[],                                                                         \
               void *recvbuf, const Count recvcounts[], const Displacement rdispls[],                                  \
               const MPI_Datatype recvtypes[],),                                                                       \
              (, HWM_W_SIDE(sendbuf, sendcounts, sdispls, sendtypes),                                                  \
                 HWM_W_SIDE(recvbuf, recvcounts, rdispls, recvtypes)))
// clang-format on

/** A side of `count` blocks. `prefix` is "send" or "recv". hwm_run_and_leave frees the list that a v or w form gets. */
void hwm_arg_blocks(hwm_call *call, const char *prefix, const hwm_side *side, int count, hwm_blocks *blocks);

/** A plain side that is one buffer. */
HWM_INLINE hwm_span hwm_arg_single(hwm_call *call, const char *prefix, const hwm_side *side)
{
    return hwm_arg_span(call, prefix, side->buffer, side->count, side->type);
}

/** A rank's part in a collective that has a root. An intra-communicator's root has both. */
typedef struct hwm_role {
    bool root, member;
} hwm_role;

hwm_role hwm_arg_root(hwm_call *call, int root);

/** Whether a valid call's `buffer` is MPI_IN_PLACE, which inter-communicators refuse. */
HWM_INLINE bool hwm_arg_in_place(hwm_call *call, const void *buffer)
{
    if (buffer != MPI_IN_PLACE) return false;
    HWM_REQUIRE(call, !call->comm->is_inter, MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed on an inter-communicator");
    return !call->error;
}

/** Refuse to send from the memory that receives, where the user should have said MPI_IN_PLACE. */
HWM_INLINE void hwm_arg_distinct(hwm_call *call, hwm_span send, hwm_span receive)
{
    HWM_REQUIRE(call, send.base != receive.base || send.type != receive.type || !hwm_span_bytes(send) || !receive.count,
                MPI_ERR_BUFFER, "sendbuf and recvbuf are the same buffer: pass MPI_IN_PLACE as sendbuf");
}

void hwm_start_collective(hwm_call *call, const hwm_form *form, const hwm_collective_kind *kind,
                          const hwm_collective *collective);

/** Run or start the collective, unless the call has failed, and end the call. */
HWM_INLINE int hwm_run_and_leave(hwm_call *call, const hwm_form *form, const hwm_collective_kind *kind,
                                 hwm_collective *collective)
{
    collective->comm = call->comm;
    if (!kind->plan_inter) hwm_arg_intra(call);
    if (form->call_mode == HWM_BLOCKING && hwm_is_checked(call)) hwm_check_collective(HWM_BLOCKING, kind, collective);
    if (form->call_mode != HWM_BLOCKING)
        hwm_start_collective(call, form, kind, collective);
    else if (!call->error)
        call->error = hwm_collective_run(kind, collective);
    if (collective->irregular) {
        if (collective->send.each != collective->receive.each) free(collective->send.each);
        free(collective->receive.each);
    }
    return hwm_leave(call, MPI_SUCCESS);
}

#endif

/* Operations, and the collectives that combine data with them. */
#include "api/collective_forms.h"

typedef struct operands {
    const void *sendbuf;
    void *recvbuf;
    MPI_Datatype datatype;
    MPI_Op op;
} operands;

HWM_INLINE void arg_reducer(hwm_call *call, MPI_Op handle, hwm_datatype *type, hwm_reducer *reducer)
{
    hwm_op *op = hwm_arg_object(call, "op", handle, HWM_KIND_OP);
    if (op) call->error = hwm_reducer_init(reducer, op, type);
}

/* For a rank that has both an input and a result. */
HWM_INLINE void arg_operands(hwm_call *call, const operands *given, MPI_Count inputs, MPI_Count results,
                             hwm_collective *collective)
{
    collective->in_place = hwm_arg_in_place(call, given->sendbuf);
    collective->receive.first = hwm_arg_operand(call, "recv", given->recvbuf, results, given->datatype);
    collective->send.first =
        hwm_arg_operand(call, "send", collective->in_place ? given->recvbuf : given->sendbuf, inputs, given->datatype);
    if (!collective->in_place) hwm_arg_distinct(call, collective->send.first, collective->receive.first);
    arg_reducer(call, given->op, collective->receive.first.type, &collective->reducer);
}

static int reduce(const hwm_form *form, const operands *given, MPI_Count count, int root)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, root, false);
    hwm_role role = hwm_arg_root(&call, root);
    if (role.root || role.member) hwm_arg_count(&call, "count", count);
    if (role.root && role.member) {
        arg_operands(&call, given, count, count, &collective);
    } else if (role.member) {
        collective.send.first = hwm_arg_operand(&call, "send", given->sendbuf, count, given->datatype);
        arg_reducer(&call, given->op, collective.send.first.type, &collective.reducer);
    } else if (role.root) {
        collective.receive.first = hwm_arg_operand(&call, "recv", given->recvbuf, count, given->datatype);
    }
    return hwm_run_and_leave(&call, form, &hwm_reduce_kind, &collective);
}

static int reduce_for_all(const hwm_form *form, const operands *given, MPI_Count count, const hwm_collective_kind *kind)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, false);
    if (!hwm_arg_count(&call, "count", count)) return hwm_leave(&call, call.error);
    bool no_result = kind == &hwm_exscan_kind && call.comm->rank == 0;
    arg_operands(&call, given, count, no_result ? 0 : count, &collective);
    return hwm_run_and_leave(&call, form, kind, &collective);
}

static int reduce_scatter_block(const hwm_form *form, const operands *given, MPI_Count count)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, false);
    collective.send.step = count;
    arg_operands(&call, given, count, count, &collective);
    return hwm_run_and_leave(&call, form, &hwm_reduce_scatter_kind, &collective);
}

static int reduce_scatter(const hwm_form *form, const operands *given, hwm_integers counts)
{
    hwm_call call = hwm_enter(form->site, form->comm);
    hwm_collective collective;
    hwm_collective_clear(&collective, 0, true);
    if (!hwm_arg_pointer(&call, "recvcounts", counts.values)) return hwm_leave(&call, call.error);
    int size = call.comm->size;
    int64_t total = 0;
    for (int rank = 0; rank < size; rank++) {
        int64_t count = hwm_integer_at(counts, rank);
        HWM_REQUIRE(&call, count >= 0 && !__builtin_add_overflow(total, count, &total), MPI_ERR_COUNT,
                    "recvcounts[%d] = %lld is %s", rank, (long long)count, count < 0 ? "negative" : "too large");
    }
    arg_operands(&call, given, total, hwm_integer_at(counts, call.comm->rank), &collective);
    if (call.error) return hwm_leave(&call, call.error);

    hwm_span *blocks = collective.send.each = hwm_allocate(size, sizeof *blocks);
    for (int64_t rank = 0, first = 0; rank < size; first += blocks[rank++].count)
        blocks[rank] = hwm_span_slice(collective.send.first, first, hwm_integer_at(counts, (int)rank));
    return hwm_run_and_leave(&call, form, &hwm_reduce_scatter_kind, &collective);
}

// clang-format off
#define OPERANDS (&(operands){sendbuf, recvbuf, datatype, op})

#define ROOTED(Name, Iname, suffix, body, Count, Displacement)                                                         \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, void *recvbuf, Count count, MPI_Datatype datatype, MPI_Op op, int root,),          \
              (, OPERANDS, count, root))

#define FOR_ALL(Name, Iname, suffix, kind, Count, Displacement)                                                        \
    HWM_FORMS(Name, Iname, suffix, reduce_for_all,                                                                     \
              (const void *sendbuf, void *recvbuf, Count count, MPI_Datatype datatype, MPI_Op op,),                    \
              (, OPERANDS, count, &(kind)))

#define EQUAL_BLOCKS(Name, Iname, suffix, body, Count, Displacement)                                                   \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, void *recvbuf, Count recvcount, MPI_Datatype datatype, MPI_Op op,),                \
              (, OPERANDS, recvcount))

#define LISTED_BLOCKS(Name, Iname, suffix, body, Count, Displacement)                                                  \
    HWM_FORMS(Name, Iname, suffix, body,                                                                               \
              (const void *sendbuf, void *recvbuf, const Count recvcounts[], MPI_Datatype datatype, MPI_Op op,),       \
              (, OPERANDS, HWM_INTEGERS(recvcounts)))
// clang-format on

HWM_COLLECTIVE(ROOTED, Reduce, Ireduce, reduce);
HWM_COLLECTIVE(FOR_ALL, Allreduce, Iallreduce, hwm_allreduce_kind);
HWM_COLLECTIVE(FOR_ALL, Scan, Iscan, hwm_scan_kind);
HWM_COLLECTIVE(FOR_ALL, Exscan, Iexscan, hwm_exscan_kind);
HWM_COLLECTIVE(EQUAL_BLOCKS, Reduce_scatter_block, Ireduce_scatter_block, reduce_scatter_block);
HWM_COLLECTIVE(LISTED_BLOCKS, Reduce_scatter, Ireduce_scatter, reduce_scatter);

static int reduce_local(hwm_site site, const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype type, MPI_Op op)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_reducer reducer;
    hwm_arg_count(&call, "count", count);
    hwm_span in = hwm_arg_operand(&call, "in", inbuf, count, type);
    hwm_arg_operand(&call, "inout", inoutbuf, count, type);
    HWM_REQUIRE(&call, inbuf != inoutbuf || count == 0, MPI_ERR_BUFFER, "inbuf and inoutbuf are the same buffer");
    arg_reducer(&call, op, in.type, &reducer);
    if (!call.error) hwm_combine(&reducer, inbuf, inoutbuf, inoutbuf, count);
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Reduce_local(const void *inbuf, void *inoutbuf, int count, MPI_Datatype datatype, MPI_Op op)
{
    return reduce_local(HWM_HERE, inbuf, inoutbuf, count, datatype, op);
}
HWM_ALIAS(Reduce_local);

int PMPI_Reduce_local_c(const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype datatype, MPI_Op op)
{
    return reduce_local(HWM_HERE, inbuf, inoutbuf, count, datatype, op);
}
HWM_ALIAS(Reduce_local_c);

static int create_op(hwm_site site, MPI_User_function *small, MPI_User_function_c *large, int commute, MPI_Op *op)
{
    hwm_call call = hwm_enter_plain(site);
    HWM_REQUIRE(&call, small || large, MPI_ERR_ARG, "user_fn is NULL");
    if (hwm_arg_pointer(&call, "op", op)) *op = hwm_op_create(small, large, commute)->object.handle;
    return hwm_leave(&call, MPI_SUCCESS);
}

int PMPI_Op_create(MPI_User_function *user_fn, int commute, MPI_Op *op)
{
    return create_op(HWM_HERE, user_fn, NULL, commute, op);
}
HWM_ALIAS(Op_create);

int PMPI_Op_create_c(MPI_User_function_c *user_fn, int commute, MPI_Op *op)
{
    return create_op(HWM_HERE, NULL, user_fn, commute, op);
}
HWM_ALIAS(Op_create_c);

int PMPI_Op_commutative(MPI_Op op, int *commute)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    const hwm_op *found = hwm_arg_object(&call, "op", op, HWM_KIND_OP);
    if (hwm_arg_pointer(&call, "commute", commute)) *commute = found->commutative;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Op_commutative);

int PMPI_Op_free(MPI_Op *op)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_op *found = hwm_arg_pointer(&call, "op", op) ? hwm_arg_object(&call, "op", *op, HWM_KIND_OP) : NULL;
    HWM_REQUIRE(&call, found->code == HWM_USER_OP, MPI_ERR_OP, "%s is predefined and cannot be freed", found->name);
    if (!call.error) {
        hwm_object_retire(&found->object);
        hwm_op_release(found);
        *op = MPI_OP_NULL;
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Op_free);

#include "api/collective_forms.h"

static hwm_span block_of(hwm_call *call, const char *prefix, const hwm_side *side, int index)
{
    int64_t count = hwm_integer_at(side->counts, index);
    HWM_REQUIRE(call, count >= 0, MPI_ERR_COUNT, "%scounts[%d] = %lld is negative", prefix, index, (long long)count);
    /* Programs leave the types of empty blocks unset. */
    if (count == 0) return hwm_span_of_bytes(NULL, 0);
    int64_t displacement = hwm_integer_at(side->displacements, index);
    if (side->form == HWM_W)
        return hwm_arg_span(call, prefix, hwm_displace(side->buffer, displacement), count, side->types[index]);
    hwm_span whole = hwm_arg_span(call, prefix, side->buffer, count, side->type);
    return call->error ? whole : hwm_span_slice(whole, displacement, count);
}

void hwm_arg_blocks(hwm_call *call, const char *prefix, const hwm_side *side, int count, hwm_blocks *blocks)
{
    if (side->form == HWM_PLAIN) {
        blocks->first = hwm_arg_span(call, prefix, side->buffer, count > 0 ? side->count : 0, side->type);
        blocks->step = side->count;
        return;
    }
    if (count == 0) return;
    HWM_REQUIRE(call, side->buffer != MPI_IN_PLACE, MPI_ERR_BUFFER, "%sbuf cannot be MPI_IN_PLACE here", prefix);
    HWM_REQUIRE(call, side->counts.values, MPI_ERR_ARG, "%scounts is NULL", prefix);
    HWM_REQUIRE(call, side->displacements.values, MPI_ERR_ARG, "the displacements into %sbuf are NULL", prefix);
    HWM_REQUIRE(call, side->form == HWM_V || side->types, MPI_ERR_ARG, "%stypes is NULL", prefix);
    if (call->error) return;
    blocks->each = hwm_reallocate(NULL, count, sizeof *blocks->each);
    for (int index = 0; index < count; index++) blocks->each[index] = block_of(call, prefix, side, index);
}

hwm_role hwm_arg_root(hwm_call *call, int root)
{
    if (call->error) return (hwm_role){0};
    const hwm_comm *comm = call->comm;
    if (comm->is_inter && (root == MPI_ROOT || root == MPI_PROC_NULL)) return (hwm_role){.root = root == MPI_ROOT};
    HWM_REQUIRE(call, root >= 0 && root < comm->peers->size, MPI_ERR_ROOT,
                "root = %d is not a rank of the %s (0 to %d)", root, comm->is_inter ? "remote group" : "communicator",
                comm->peers->size - 1);
    return (hwm_role){.root = !comm->is_inter && root == comm->rank, .member = !call->error};
}

void hwm_start_collective(hwm_call *call, const hwm_form *form, const hwm_collective_kind *kind,
                          const hwm_collective *collective)
{
    bool persistent = form->call_mode == HWM_PERSISTENT;
    if (persistent) hwm_arg_hints(call, form->info);
    if (!hwm_arg_pointer(call, "request", form->request)) return;
    hwm_footprint *footprint = hwm_is_checked(call) ? hwm_check_collective(form->call_mode, kind, collective) : NULL;
    hwm_request *made = hwm_collective_request(kind, collective, persistent);
    if (footprint && !persistent && kind != &hwm_barrier_kind) made = hwm_hold_collective(made);
    if (footprint) hwm_check_request(made, footprint);
    *form->request = made->object.handle;
}

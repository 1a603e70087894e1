#include "rma/operation.h"

#include "rma/typed_cma.h"

/* Data that cannot be used where it lies passes through buffers of this size, which stay in the first-level cache. */
enum { CHUNK_BYTES = 8192 };

static int move_target(const hwm_operation *operation, pid_t pid, int64_t position, void *buffer, int64_t bytes,
                       bool writing)
{
    if (pid) return hwm_typed_cma_copy(pid, operation->target, position, buffer, bytes, writing);
    if (writing)
        hwm_unpack(operation->target, position, buffer, bytes);
    else
        hwm_pack(operation->target, position, buffer, bytes);
    return MPI_SUCCESS;
}

static int copy(const hwm_operation *operation, pid_t pid, bool writing)
{
    hwm_span local = writing ? operation->origin : operation->result;
    int64_t total = hwm_span_bytes(writing ? local : operation->target);
    if (!pid) {
        hwm_span_copy(writing ? operation->target : local, writing ? local : operation->target, total);
        return MPI_SUCCESS;
    }
    if (hwm_span_is_contiguous(local)) return move_target(operation, pid, 0, hwm_span_start(local), total, writing);
    int error = MPI_SUCCESS;
    for (int64_t position = 0; position < total && !error; position += CHUNK_BYTES) {
        char buffer[CHUNK_BYTES];
        int64_t bytes = hwm_min(CHUNK_BYTES, total - position);
        if (writing) hwm_pack(local, position, buffer, bytes);
        error = move_target(operation, pid, position, buffer, bytes, writing);
        if (!writing && !error) hwm_unpack(local, position, buffer, bytes);
    }
    return error;
}

/* operand = current op operand, for packed streams. Pairs are spread out to their C layout for the kernel. */
static void combine_packed(hwm_op_code op, hwm_datatype *element, const char *current, char *operand, int64_t bytes)
{
    hwm_kernel *kernel = hwm_kernels[element->scalar][op];
    int64_t count = bytes / element->size;
    if (element->dense) {
        kernel(current, operand, operand, count);
        return;
    }
    char left[CHUNK_BYTES], right[CHUNK_BYTES];
    hwm_unpack((hwm_span){left, count, element}, 0, current, bytes);
    hwm_unpack((hwm_span){right, count, element}, 0, operand, bytes);
    kernel(left, right, right, count);
    hwm_pack((hwm_span){right, count, element}, 0, operand, bytes);
}

static int accumulate_in_chunks(const hwm_operation *operation, pid_t pid)
{
    hwm_datatype *element = operation->target.type->element;
    bool fetches = operation->result.count, computes = operation->op < HWM_ARITHMETIC_OPS;
    int64_t updated = hwm_span_bytes(operation->origin), total = fetches ? hwm_span_bytes(operation->target) : updated;
    int64_t step = computes && !element->dense ? CHUNK_BYTES / element->extent * element->size : CHUNK_BYTES;
    for (int64_t position = 0; position < total; position += step) {
        char current[CHUNK_BYTES], operand[CHUNK_BYTES];
        int64_t bytes = hwm_min(step, total - position), changed = hwm_min(bytes, updated - position);
        int error = move_target(operation, pid, position, current, bytes, false);
        if (!error && changed > 0) {
            hwm_pack(operation->origin, position, operand, changed);
            if (computes) combine_packed(operation->op, element, current, operand, changed);
            error = move_target(operation, pid, position, operand, changed, true);
        }
        if (error) return error;
        if (fetches) hwm_unpack(operation->result, position, current, bytes);
    }
    return MPI_SUCCESS;
}

static int accumulate(const hwm_operation *operation, pid_t pid)
{
    if (operation->op == HWM_NO_OP) return copy(operation, pid, false);
    if (operation->result.count) return accumulate_in_chunks(operation, pid);
    if (operation->op == HWM_REPLACE) return copy(operation, pid, true);
    const hwm_datatype *element = operation->target.type->element;
    if (pid || !element->dense || !hwm_span_is_contiguous(operation->origin) ||
        !hwm_span_is_contiguous(operation->target))
        return accumulate_in_chunks(operation, pid);
    hwm_accumulate_in_place(operation->op, element, hwm_span_bytes(operation->origin) / element->size,
                            hwm_span_start(operation->origin), NULL, hwm_span_start(operation->target));
    return MPI_SUCCESS;
}

static int compare_and_swap(const hwm_operation *operation, pid_t pid)
{
    char current[HWM_COMPARE_LIMIT];
    int64_t bytes = hwm_span_bytes(operation->target);
    int error = move_target(operation, pid, 0, current, bytes, false);
    if (!error && memcmp(current, operation->compare, bytes) == 0)
        error = move_target(operation, pid, 0, operation->origin.base, bytes, true);
    if (!error) memcpy(operation->result.base, current, bytes);
    return error;
}

int hwm_operation_apply(const hwm_operation *operation, pid_t pid, hwm_window_locks *locks)
{
    if (operation->kind == HWM_PUT || operation->kind == HWM_GET)
        return copy(operation, pid, operation->kind == HWM_PUT);
    hwm_update_begin(locks);
    int error = operation->kind == HWM_ACCUMULATE ? accumulate(operation, pid) : compare_and_swap(operation, pid);
    hwm_update_end(locks);
    return error;
}

/* A checksum against accidents: a sum over the cells of a one-to-one mix of each cell's bits and position.
 * A change to one cell always shows, and the sum can be taken in any order, on any ranks. */
#include "field/field.h"
#include "output/output.h"

#include <string.h>

static const uint64_t position_step = 0x9e3779b97f4a7c15U;

static inline uint64_t mix(uint64_t word)
{
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93U;
    return word ^ word >> 29;
}

/* The cells' positions are `first`, and then every `step`. */
HW_INLINE uint64_t sum_spaced_cells(const char *cells, size_t cell_bytes, hw_index first, hw_index step, hw_index count)
{
    uint64_t sum = 0, key = (uint64_t)(first + 1) * position_step;
#pragma GCC unroll 4
    for (hw_index cell = 0; cell < count; cell++) {
        uint64_t bits = 0;
        memcpy(&bits, cells + cell * cell_bytes, cell_bytes);
        sum += mix(bits + key);
        key += (uint64_t)step * position_step;
    }
    return sum;
}

/* One loop for each size of cell. */
static uint64_t sum_cells(const void *cells, hw_type type, hw_index first, hw_index step, hw_index count)
{
    switch (hw_type_size(type)) {
    case 1: return sum_spaced_cells(cells, 1, first, step, count);
    case 2: return sum_spaced_cells(cells, 2, first, step, count);
    case 4: return sum_spaced_cells(cells, 4, first, step, count);
    default: return sum_spaced_cells(cells, 8, first, step, count);
    }
}

uint64_t hwi_checksum(const void *cells, hw_type type, hw_index first, hw_index count)
{
    return sum_cells(cells, type, first, 1, count);
}

uint64_t hwi_checksum_bytes(const void *data, hw_index bytes, uint64_t place)
{
    uint64_t tail = 0;
    memcpy(&tail, (const char *)data + bytes / 8 * 8, bytes % 8);
    const uint64_t words = hwi_checksum(data, HW_I64, 0, bytes / 8) + hwi_checksum(&tail, HW_I64, bytes / 8, 1);
    return mix(words + mix(place * position_step));
}

uint64_t hwi_checksum_mix(uint64_t word)
{
    return mix(word);
}

hw_status hw_field_checksum(hw_field *field, uint64_t *checksum)
{
    const hw_grid *grid = hw_field_grid(field);
    const hw_index *cells = grid->original.cells, in_file[3] = {1, cells[0], cells[0] * cells[1]};
    const hw_index step[3] = {in_file[grid->axes[0]], in_file[grid->axes[1]], in_file[grid->axes[2]]};
    const hw_index cell_bytes = hw_type_size(field->type);
    hw_view view;
    HW_TRY(hw_error_agree(hw_grid_comm(grid), hw_field_map(field, HW_READ, &view)));
    const hw_box box = view.owned;
    *checksum = 0;
    for (hw_index z = box.lo[2]; z < box.hi[2] && hw_box_cells(box) > 0; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++) {
            const hw_index row = (y - box.lo[1]) * view.stride[1] + (z - box.lo[2]) * view.stride[2];
            const char *values = (const char *)view.data + row * cell_bytes;
            const hw_index first = box.lo[0] * step[0] + y * step[1] + z * step[2], count = box.hi[0] - box.lo[0];
            *checksum += sum_cells(values, field->type, first, step[0], count);
        }
    hw_field_unmap(field);
    MPI_Allreduce(MPI_IN_PLACE, checksum, 1, MPI_UINT64_T, MPI_SUM, hw_grid_comm(grid));
    return HW_OK;
}

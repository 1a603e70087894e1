/* A checksum against accidents: a sum over the cells of a one-to-one mix of each cell's bits and position.
 * A change to one cell always shows, and the sum can be taken in any order, on any ranks. */
#include "field/field.h"
#include "field/runs.h"
#include "output/output.h"

#include <string.h>

static const uint64_t position_step = 0x9e3779b97f4a7c15U;

static inline uint64_t mix(uint64_t word)
{
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93U;
    return word ^ word >> 29;
}

/* Cells side by side in memory, whose positions are `first`, and then every `step`. */
typedef struct {
    const char *cells;
    hw_type type;
    hw_index first, step, count;
} line;

HW_INLINE uint64_t word_at(const char *cells, size_t cell_bytes, hw_index cell)
{
    uint8_t byte;
    uint16_t half;
    uint32_t single;
    uint64_t word;
    switch (cell_bytes) {
    case 1: return memcpy(&byte, cells + cell, 1), byte;
    case 2: return memcpy(&half, cells + 2 * cell, 2), half;
    case 4: return memcpy(&single, cells + 4 * cell, 4), single;
    default: return memcpy(&word, cells + 8 * cell, 8), word;
    }
}

HW_INLINE uint64_t sum_cells_of_size(line along, size_t cell_bytes)
{
    const uint64_t key_step = (uint64_t)along.step * position_step;
    uint64_t sum = 0, key = (uint64_t)(along.first + 1) * position_step;
    for (hw_index cell = 0; cell < along.count; cell++, key += key_step)
        sum += mix(word_at(along.cells, cell_bytes, cell) + key);
    return sum;
}

HW_INLINE uint64_t sum_cells(line along)
{
    switch (hw_type_size(along.type)) {
    case 1: return sum_cells_of_size(along, 1);
    case 2: return sum_cells_of_size(along, 2);
    case 4: return sum_cells_of_size(along, 4);
    default: return sum_cells_of_size(along, 8);
    }
}

/* Only AVX-512 multiplies vectors of 64 bits. */
HW_TARGET_AVX512 static uint64_t sum_avx512(line along)
{
    return sum_cells(along);
}

static uint64_t sum_line(hw_isa isa, line along)
{
    return isa == HW_ISA_AVX512 ? sum_avx512(along) : sum_cells(along);
}

uint64_t hwi_checksum(const void *cells, hw_type type, hw_index first, hw_index count)
{
    return sum_line(hw_options_isa(NULL), (line){cells, type, first, 1, count});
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
    enum { LEAST_SHARED_CELLS = 1 << 16 };
    const hw_grid *grid = field->grid;
    const hw_index *cells = grid->original.cells, in_file[3] = {1, cells[0], cells[0] * cells[1]};
    const hw_index step[3] = {in_file[grid->axes[0]], in_file[grid->axes[1]], in_file[grid->axes[2]]};
    const hw_isa isa = hw_options_isa(&grid->options);
    const int threads = hw_box_cells(grid->owned) < LEAST_SHARED_CELLS ? 1 : hw_options_threads(&grid->options);
    uint64_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) num_threads(threads)
    for (hw_index number = 0; number < hwi_count_runs(&grid->owned); number++) {
        const hwi_run run = hwi_find_run(&grid->owned, number);
        const hw_index first = run.start[0] * step[0] + run.start[1] * step[1] + run.start[2] * step[2];
        sum += sum_line(isa, (line){hwi_field_cell(field, run.start), field->type, first, step[0], run.length});
    }
    MPI_Allreduce(&sum, checksum, 1, MPI_UINT64_T, MPI_SUM, grid->comm);
    return HW_OK;
}

#include "wave/table/local_table.h"

#include "core/core.h"
#include "core/memory.h"
#include "wave/table/steps.h"

#include <stdlib.h>

enum {
    SKEWED_BAND_BYTES = 512, /* of a diagonal, where many diagonals are held for copying to and from rows */
    PAGE = 4096
};

static hw_index arrays_given(const void *const arrays[HW_WAVE_MAX_DATA])
{
    hw_index count = HW_WAVE_MAX_DATA;
    while (count > 0 && !arrays[count - 1]) count--;
    return count;
}

/* An odd number of cache lines, so that rows and planes spread over the cache's sets. */
static hw_index padded(hw_index bytes)
{
    return (hwi_round_up(bytes, HWI_LINE) / HWI_LINE | 1) * HWI_LINE;
}

static hw_index band_rows(const hwi_local_table *table)
{
    if (table->form != HW_WAVE_LINE && !table->rolling) return SKEWED_BAND_BYTES / table->size;
    const hw_index arrays = 3 * table->planes + table->arrays[0] + table->arrays[1];
    return hwi_max(hwi_cache_bytes(1) * 3 / 4 / arrays / HWI_LINE, 4) * HWI_LINE / table->size;
}

static hw_index stored_rows(const hwi_local_table *table)
{
    return table->rolling || table->form == HW_WAVE_LINE ? 2 : table->rows;
}

static hw_index first_column_bytes(const hwi_local_table *table)
{
    return table->form == HW_WAVE_TABLE && table->lo == 1 ? padded(table->rows * table->planes * table->size) : 0;
}

hwi_local_table hwi_local_table_plan(const hw_wave_desc *desc, hw_isa isa, hw_index rows, hw_index lo, hw_index hi)
{
    const hw_wave_kernel *kernel = desc->kernel;
    hwi_local_table table = {.kernel = kernel,
                             .params = desc->params,
                             .isa = isa,
                             .form = (hw_wave_form)kernel->form,
                             .size = (int)kernel->cell_bytes,
                             .planes = (int)kernel->planes,
                             .rows = rows,
                             .columns = desc->columns,
                             .lo = lo,
                             .hi = hi};
    const bool line = table.form == HW_WAVE_LINE;
    table.rolling = table.form == HW_WAVE_TABLE && !desc->keep_table;
    table.origin = hwi_max(0, lo - (line ? HWI_LINE_DEPTH : 1));
    table.limit = hwi_min(desc->columns, hi + (table.form != HW_WAVE_TABLE));
    const hw_index span = table.limit - table.origin;
    table.row_step = padded((line ? span / 2 + 1 : span) * table.size);
    table.arrays[0] = arrays_given(desc->column_data);
    table.arrays[1] = line ? 0 : arrays_given(desc->row_data);
    table.data_step[0] = (line ? 2 : 1) * table.row_step;
    table.data_step[1] = line ? 0 : padded(rows * table.size);
    table.band_rows = band_rows(&table);
    table.bytes = (double)table.row_step * (double)stored_rows(&table) * table.planes +
                  (double)(first_column_bytes(&table) + table.arrays[0] * table.data_step[0] +
                           table.arrays[1] * table.data_step[1] + PAGE);
    table.streamed = table.form == HW_WAVE_TABLE && !table.rolling && table.bytes > (double)hwi_cache_bytes(2);
    return table;
}

char *hwi_local_table_cell(const hwi_local_table *table, hw_index row, hw_index column)
{
    if (table->form == HW_WAVE_LINE)
        return table->cells + hwk_line_offset(table->origin, table->row_step, table->size, column);
    return table->cells + (table->rolling ? row > 0 : row) * table->row_step + (column - table->origin) * table->size;
}

void hwi_local_table_read(const hwi_local_table *table, hw_index row, hw_index column, hw_index count, char *edge)
{
    const bool line = table->form == HW_WAVE_LINE;
    for (hw_index at = 0; at < count; at++) {
        const char *cell = hwi_local_table_cell(table, row + at, line ? column + at : column);
        for (int plane = 0; plane < table->planes; plane++, edge += table->size)
            hwi_copy_value(edge, cell + plane * table->plane_step, table->size);
    }
}

void hwi_local_table_write(const hwi_local_table *table, hw_index row, hw_index column, hw_index count,
                           const char *edge)
{
    const bool line = table->form == HW_WAVE_LINE;
    for (hw_index at = 0; at < count; at++) {
        char *cell = hwi_local_table_cell(table, row + at, line ? column + at : column);
        for (int plane = 0; plane < table->planes; plane++, edge += table->size)
            hwi_copy_value(cell + plane * table->plane_step, edge, table->size);
    }
}

void hwi_local_table_store(hwi_local_table *table, hw_index row, hw_index column, const void *planes)
{
    if (column < table->origin || column >= table->limit) return;
    const hw_index bytes = table->planes * table->size;
    if (table->first_column && column == 0) memcpy(table->first_column + row * bytes, planes, bytes);
    if (!table->rolling || row == 0 || row == table->rows - 1) hwi_local_table_write(table, row, column, 1, planes);
}

void hwi_local_table_copy_data(hwi_local_table *table, const hw_wave_desc *desc)
{
    const int size = table->size;
    for (hw_index array = 0; array < table->arrays[1]; array++)
        if (desc->row_data[array])
            memcpy(table->data[1] + array * table->data_step[1], desc->row_data[array], table->rows * size);
    for (hw_index array = 0; array < table->arrays[0]; array++) {
        const char *from = desc->column_data[array];
        for (hw_index column = table->origin; from && column < table->limit; column++) {
            const hw_index offset = table->form == HW_WAVE_LINE
                                        ? hwk_line_offset(table->origin, table->row_step, size, column)
                                        : (table->limit - 1 - column) * size;
            hwi_copy_value(table->data[0] + array * table->data_step[0] + offset, from + column * size, size);
        }
    }
}

/* Mapping pages and giving them back would take as long as computing such a table. */
static bool is_small(const hwi_local_table *table)
{
    return table->bytes <= 16 * PAGE;
}

static void *small_zeros(hw_index bytes)
{
    void *memory = aligned_alloc(HWI_LINE, hwi_round_up(bytes, HWI_LINE));
    return memory ? memset(memory, 0, bytes) : NULL;
}

hw_status hwi_local_table_fill(hwi_local_table *table, const hw_wave_desc *desc, int threads)
{
    table->memory =
        is_small(table) ? small_zeros((hw_index)table->bytes) : hwi_pages_create((size_t)table->bytes, threads);
    if (!table->memory) return hwi_out_of_memory("a wavefront's cells");
    table->plane_step = table->row_step * stored_rows(table);
    /* Row 1 of the row data, which a band starts with, begins a cache line. */
    table->data[1] = table->memory + HWI_LINE - table->size;
    table->data[0] = table->memory + HWI_LINE + table->arrays[1] * table->data_step[1];
    table->cells = table->data[0] + table->arrays[0] * table->data_step[0];
    if (first_column_bytes(table)) table->first_column = table->cells + table->planes * table->plane_step;
    hwi_local_table_copy_data(table, desc);

    const hw_index rows = table->form == HW_WAVE_TABLE && table->origin > 0 ? 1 : table->rows;
    for (hw_index row = 0; row < rows; row++) {
        const hw_index limit = table->form == HW_WAVE_TABLE && row > 0 ? 1 : table->limit;
        for (hw_index column = table->origin; column < limit; column++) {
            _Alignas(8) char planes[HW_WAVE_MAX_PLANES * 8] = {0};
            desc->start(desc->context, row, column, planes);
            hwi_local_table_store(table, row, column, planes);
        }
    }
    return HW_OK;
}

void hwi_local_table_release(hwi_local_table *table)
{
    is_small(table) ? free(table->memory) : hwi_pages_destroy(table->memory, (size_t)table->bytes);
    table->memory = NULL;
}

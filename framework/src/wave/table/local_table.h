/* The cells and data that one rank stores. Steps are in bytes. */
#ifndef HWI_WAVE_LOCAL_TABLE_H
#define HWI_WAVE_LOCAL_TABLE_H

#include <halowave/wave.h>
#include <stdbool.h>

typedef struct hwi_local_table {
    const hw_wave_kernel *kernel;
    const void *params;
    hwk_wave_guard *guard; /* set where each access must be checked */
    hw_isa isa;
    hw_wave_form form;
    int size, planes;
    bool rolling;                  /* only the first row and one more are stored */
    bool streamed;                 /* the table is written once and too large to stay in a cache */
    hw_index rows, columns;        /* of the whole table */
    hw_index lo, hi;               /* the columns computed here */
    hw_index origin, limit;        /* the columns stored here: those and the ghosts or edges beside them */
    hw_index row_step, plane_step; /* as in hwk_band */
    char *cells;
    char *first_column; /* of a table, on the first rank, in the layout of a band's west edge */
    char *data[2];      /* columns, rows */
    hw_index data_step[2], arrays[2];
    hw_index band_rows; /* the height at which the diagonals in use still fit the level 1 cache */
    char *memory;       /* holds all the arrays above */
    double bytes;
} hwi_local_table;

/* Work out the layout and the bytes for the columns [lo, hi) of the first `rows` rows, allocating nothing. */
hwi_local_table hwi_local_table_plan(const hw_wave_desc *desc, hw_isa isa, hw_index rows, hw_index lo, hw_index hi);

/* Allocate a planned local table and give it its starting values. */
hw_status hwi_local_table_fill(hwi_local_table *table, const hw_wave_desc *desc, int threads);
void hwi_local_table_release(hwi_local_table *table);

/* Take those of the descriptor's data arrays that are not NULL. */
void hwi_local_table_copy_data(hwi_local_table *table, const hw_wave_desc *desc);

/* Plane 0 of a stored cell. In a rolling table every row but the first is the rolling one. */
char *hwi_local_table_cell(const hwi_local_table *table, hw_index row, hw_index column);

/* Write all planes of a cell to each place where it is stored here, if any. */
void hwi_local_table_store(hwi_local_table *table, hw_index row, hw_index column, const void *planes);

/* Copy `count` cells to or from an array that has each cell's planes together. They run down a column, or along a line.
 */
void hwi_local_table_read(const hwi_local_table *table, hw_index row, hw_index column, hw_index count, char *edge);
void hwi_local_table_write(const hwi_local_table *table, hw_index row, hw_index column, hw_index count,
                           const char *edge);

/* One value, as a single move. */
static inline void hwi_copy_value(char *to, const char *from, int size)
{
    switch (size) {
    case 8: memcpy(to, from, 8); break;
    case 4: memcpy(to, from, 4); break;
    case 2: memcpy(to, from, 2); break;
    default: *to = *from;
    }
}

#endif

/* A recurrence's wave, which wraps a table (on_table.c) or a sweep over fields (on_fields.c, on_window.c). */
#ifndef HWI_RECURRENCE_WAVE_H
#define HWI_RECURRENCE_WAVE_H

#include "recurrence/kernel.h"
#include "wave/sweep/sweep.h"

typedef struct hwi_recurrence_wave hwi_recurrence_wave;

/* Where the cells are. All are collective, and any may be NULL but the first. */
typedef struct hwi_recurrence_storage {
    hw_status (*create)(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options);
    hw_status (*run)(hwi_recurrence_wave *self, hw_index first, hw_index sweeps); /* in place of the inner wave's */
    void (*narrow_view)(const hwi_recurrence_wave *self, hw_view *view);
    hw_status (*fill_field)(hwi_recurrence_wave *self); /* bring fields[0] up to date */
} hwi_recurrence_storage;

struct hwi_recurrence_wave {
    hw_wave wave;
    hw_wave *inner;
    const hwi_recurrence_storage *storage;
    hw_recurrence_wave_desc desc;
    const hw_recurrence *recurrence;
    hwi_recurrence_kernels kernels;
    bool carries_state; /* there will be sweeps that need those before */
    hw_index sweeps_made;
    int threads;

    hw_grid *grid;
    hw_field *fields[HWI_FIRST_SEQUENCE];  /* by source */
    char *letters[HWI_RECURRENCE_SOURCES]; /* by source: a sequence in the cell's type */

    /* For a table */
    hw_wave_kernel table_kernel;
    char *first_row, *first_column;
    bool field_is_newer;

    /* For fields */
    hw_sweep_kernel sweep_kernel;
    hw_index window_start;
    double windows; /* in a sweep; 1 without any */
};

/* Index 0 of a sequence's source. Letter 1, with which a table's bands start, begins a cache line. */
static inline char *hwi_letters_of(const hwi_recurrence_wave *self, int source)
{
    return self->letters[source] + HWI_LINE - self->recurrence->shape.cell_bytes;
}

static inline bool hwi_recurrence_has_maps(const hw_recurrence *recurrence)
{
    bool found = false;
    for (int source = HWI_FIRST_MAP; source < HWI_FIRST_SEQUENCE; source++) found |= recurrence->uses[source];
    return found;
}

/* The form of table that serves the recurrence, or 0. */
hw_wave_form hwi_recurrence_form(const hwi_recurrence_wave *self);

/* Whether the rows can pass through a window, rather than all be stored. */
bool hwi_recurrence_rolls(const hwi_recurrence_wave *self);

static inline int hwi_row_axis(const hwi_recurrence_wave *self)
{
    return self->recurrence->shape.dimensions - 1;
}

enum { HWI_MOST_TABLE_READS = 16 };
hw_wave_kernel hwi_recurrence_table_kernel(hw_wave_form form, hw_index cell_bytes, hw_isa isa);

/* Make the grid, fields of so many rows with their start, and the inner wave. Collective. */
hw_status hwi_recurrence_create_sweep(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options,
                                      hw_index rows);

/* Give the fields' rows [first, end) their start. A window leaves out computed cells whose start nothing reads. */
void hwi_recurrence_start_rows(const hwi_recurrence_wave *self, hw_index first, hw_index end);

extern const hwi_recurrence_storage hwi_on_table, hwi_on_line, hwi_on_fields, hwi_on_window;

#endif

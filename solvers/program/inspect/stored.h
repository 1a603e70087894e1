/* Reading an output, finished or not, or any other HDF5 file. MPI is not needed. */
#ifndef SOLVERS_PROGRAM_INSPECT_STORED_H
#define SOLVERS_PROGRAM_INSPECT_STORED_H

#include <halowave/base.h>
#include <hdf5.h>
#include <math.h>
#include <stdbool.h>

enum { STORED_AXES = 8, STORED_BLOCK = 1 << 16 /* values that are worth reading at a time */ };

typedef struct {
    char *name; /* Without the leading slash. */
    const char *path;
    hid_t handle, type;
    bool numeric; /* Of real numbers, and with at most STORED_AXES axes: only then can it be read. */
    bool in_time; /* Its first axis is /time, and counts finished frames only. */
    int length;
    hw_index shape[STORED_AXES]; /* Slowest axis first. */
} stored_dataset;

typedef struct {
    const char *path;
    hid_t handle;
    stored_dataset *datasets; /* By name, without the restart records. */
    int count;
    hw_index frames, reserved_frames;
} stored_file;

/* Close the file after a failure too. */
hw_status stored_open(const char *path, stored_file *file);
void stored_close(stored_file *file);

/* NULL if there is none. */
const stored_dataset *stored_find(const stored_file *file, const char *name);

/* The dimension scale, such as /time or /x, of one axis of a dataset; NULL if it has none. */
const stored_dataset *stored_scale(const stored_file *file, const stored_dataset *dataset, int position);

/* The width of the cells along the scale /x, /y or /z, as the file's VTK view states it; otherwise 0. */
double stored_spacing(const stored_file *file, const stored_dataset *scale);

/* An attribute of the root, text or integer, as a string for free(); NULL if there is none. */
char *stored_attribute(const stored_file *file, const char *name);

hw_index stored_values(const stored_dataset *dataset);

/* A box of a dataset. */
typedef struct {
    hw_index start[STORED_AXES], count[STORED_AXES];
} stored_box;

stored_box stored_whole(const stored_dataset *dataset);
hw_index stored_box_values(const stored_dataset *dataset, const stored_box *box);

/* Step `block`, which starts as zeros, through `box` in row-major order, STORED_BLOCK values at most at a time.
 * Returns false past the end. */
bool stored_next_block(const stored_dataset *dataset, const stored_box *box, stored_box *block);

hw_status stored_read(const stored_dataset *dataset, const stored_box *box, hid_t type, void *values);

/* One value of a dataset with one axis, or of a scalar; NaN if it cannot be read. */
double stored_value(const stored_dataset *dataset, hw_index index);

/* Such as "(3, 128, 256)", for free(). */
char *stored_format_shape(const stored_dataset *dataset);

/* Of the finite values; `others` counts the rest. */
typedef struct {
    double min, max, mean, least_positive;
    hw_index others;
} stored_summary;

#define STORED_SUMMARY_EMPTY ((stored_summary){.min = INFINITY, .max = -INFINITY, .least_positive = INFINITY})

hw_status stored_summarise(const stored_dataset *dataset, const stored_box *box, stored_summary *summary);

/* Make the extremes of `summary` take in those of `other`. */
void stored_widen(stored_summary *summary, const stored_summary *other);

#endif

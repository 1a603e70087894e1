/* A recurrence's formulas as functions of fronts: generated code where that pays and can be had, or else interpreted.
 */
#ifndef HWI_RECURRENCE_KERNEL_H
#define HWI_RECURRENCE_KERNEL_H

#include "backend/instructions.h"
#include "backend/module.h"
#include "recurrence/recurrence.h"

#include <stdatomic.h>

/* What generated code knows of the fronts' `params`. `numbers` has 8 bytes for each node: a constant in the cell's
 * type, or a table's address. A macro, since generated code needs the same text. */
#define HWI_FORMULA_HEAD                                                                               \
    struct hwi_formula_head {                                                                          \
        const double *numbers;                                                                         \
        void (*function)(int operation, double *results, const double *a, const double *b, int count); \
        void (*fail)(const struct hwk_fronts *fronts, hw_index front, hw_index lane);                  \
    }
typedef HWI_FORMULA_HEAD hwi_formula_head;

/* The diagonals [first, last) of a band of a table or a line, as wave_band.h lays them out, for generated code to walk
 * by itself: a call for each would add a sixth to a light formula. The fronts describe the first diagonal. */
#define HWI_BAND_WALK                               \
    struct hwi_band_walk {                          \
        struct hwk_fronts fronts;                   \
        hw_index first, last, height, width;        \
        hw_index column, end;                       \
        char *previous, *earlier, *ring, *ring_end; \
        hw_index ring_step;                         \
        const char *north, *west;                   \
        char *south, *east;                         \
    }
typedef HWI_BAND_WALK hwi_band_walk;

typedef void hwi_front_function(const hwk_fronts *fronts);

/* The `params` of fronts whose operands are the formula's reads. */
typedef struct hwi_formula_kernel {
    hwi_formula_head head; /* first, so that it leads back here */
    const hwi_formula *formula;
    const hwi_sweep_shape *shape;
    hwi_front_function *in_order, *at_once;
    hwi_front_function *walk; /* takes an hwi_band_walk; NULL without generated code */
    _Atomic uint64_t *first_fault;
} hwi_formula_kernel;

typedef struct hwi_recurrence_kernels {
    hwi_formula_kernel rule, start;
    hwi_module *module;

    /* The first cell without a value, counted in the serial loop's order from sweep 0; HWI_NO_FAULT if none. */
    _Atomic uint64_t rule_fault, start_fault;
} hwi_recurrence_kernels;

#define HWI_NO_FAULT UINT64_MAX

/* Collective, and fails for want of memory only. Release after a failure too. */
hw_status hwi_kernels_load(MPI_Comm comm, const hw_recurrence_wave_desc *desc, const hw_options *options,
                           hwi_recurrence_kernels *self);
void hwi_kernels_release(hwi_recurrence_kernels *kernels);

/* Fail if any rank has met a fault. Collective. */
hw_status hwi_kernels_check(MPI_Comm comm, const hwi_recurrence_kernels *kernels);

/* interpreter.c */
hwi_front_function hwi_interpret_in_order, hwi_interpret_at_once;

/* generator.c: an hwi_source_function of an hw_recurrence. Its `hw_generated` takes one of these and gives that
 * hwi_front_function. */
enum { HWI_RULE_IN_ORDER, HWI_RULE_AT_ONCE, HWI_RULE_WALK, HWI_START_AT_ONCE };
hwi_source_function hwi_recurrence_source;

#endif

/** Sweeps in place over the fields of a 1D, 2D or 3D grid, in any order of directions: transport sweeps, fast sweeping,
 *  Gauss-Seidel. No rank holds more than its block.
 *
 *  The result has the bits of the serial loop `for sweep, for z, for y, for x` over the cells whose neighbours all lie
 *  inside the grid. The other cells keep their values, and so are the boundary; wall rules play no part. */
#ifndef HALOWAVE_SWEEP_H
#define HALOWAVE_SWEEP_H

#include <halowave/sweep_kernel.h>
#include <halowave/wave.h>

/** A direction is the sum of the axes that a sweep takes from high to low. */
enum { HW_FORWARD = 0, HW_FALLING_X = 1, HW_FALLING_Y = 2, HW_FALLING_Z = 4 };

enum { HW_SWEEP_MAX_READS = 256, HW_SWEEP_MAX_DIRECTIONS = 64 };

typedef struct hw_neighbour {
    int field; /**< Its position in the descriptor. */
    int offset[3];
    int turns; /**< Non-zero mirrors the offset along each falling axis, so that -1 is always upwind. */
} hw_neighbour;

typedef struct hw_sweep_desc {
    size_t size;
    const hw_sweep_kernel *kernel;
    const void *params;      /**< Not copied: it must outlive the wave, and may change between runs. */
    hw_field *const *fields; /**< Of one grid and the kernel's type, ending with NULL. The written ones come first. */
    const hw_neighbour *neighbours;
    int64_t neighbour_count;

    /** Sweep n takes number n modulo `direction_count` of these. With a count of 0 all sweeps go forward. NULL stands
     *  for 0, 1, 2 and so on, so a count of 4 in 2D or 8 in 3D gives every direction in turn. */
    const int *directions;
    int64_t direction_count;

    /** Non-zero promises that the kernel ignores the sweep's number and direction, and that no neighbour turns.
     *  hw_wave_settle then leaves out the cells around which nothing has changed. */
    int64_t is_stationary;

    int64_t schedule; /**< An hw_wave_schedule. Under HW_WAVE_SERIAL the ranks take turns, with one thread each. */
    hw_index block;   /**< Cells of a tile along the pipelined axis; 0 asks the model. */
    hw_wave_observer *observer;
    void *context;
} hw_sweep_desc;

/** Make a wave for the calls of halowave/wave.h. The grid's options `threads` and `isa` apply. Collective.
 *
 *  The fields must outlive it, may be changed between its runs, and must not be mapped during one. It widens their
 *  ghost cells if it has to. Where neighbours lie on both sides across an axis, as x + 1 in the row before does, ranks
 *  side by side would each wait for the other: a grid that is split along that axis fails with HW_ERR_ARGUMENT, and the
 *  message gives the `layout` to use. */
HW_API hw_status hw_sweep_create(const hw_sweep_desc *desc, hw_wave **wave);

#endif

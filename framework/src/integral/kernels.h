/* The SIMD loops of Monte Carlo sampling. Every instruction set gives the same results. */
#ifndef HWI_INTEGRAL_KERNELS_H
#define HWI_INTEGRAL_KERNELS_H

#include <halowave/options.h>
#include <stdbool.h>

/* Philox makes four words a block. A group takes the first words of 16 blocks, then their second words and so on,
 * which vectors of any width store without shuffling. */
enum { HWI_GROUP_BLOCKS = 16, HWI_GROUP = 4 * HWI_GROUP_BLOCKS };

typedef struct {
    /* (word + 1/2) / 2^32 for the words of Philox4x32-10, from `counter` on. Only its second word counts up. */
    void (*uniform)(uint64_t seed, const uint32_t counter[4], hw_index groups, double *to);

    /* How many values equal `hit`, or -1 unless all the others are zero. */
    hw_index (*count_hits)(const double *values, hw_index groups, double hit);

    bool (*all_finite)(const double *values, hw_index groups);
} hwi_kernels;

const hwi_kernels *hwi_kernels_for(hw_isa isa);

/* One coordinate, in (0, 1), of the samples in `groups` groups from group number `first`. Sample i has word i / 16 % 4
 * of the block b = i / 64 * 16 + i % 16, whose counter is {axis, b % 2^32, b / 2^32, 0}. */
void hwi_draw(const hwi_kernels *kernels, uint64_t seed, int axis, hw_index first, hw_index groups, double *to);

#endif

/* Drawing, evaluating and adding up one batch of samples. */
#ifndef HWI_INTEGRAL_BATCH_H
#define HWI_INTEGRAL_BATCH_H

#include "integral/kernels.h"
#include "integral/map.h"
#include "integral/totals.h"

/* What the threads share, and only read. */
typedef struct {
    hw_integral_desc desc;
    const hwi_kernels *kernels;
    hwi_round round;
    const hwi_vegas_map *maps; /* One for each axis under VEGAS, or NULL. */
} hwi_sampler;

/* A batch need not start or end with a group of random numbers. */
enum { HWI_BATCH_CAPACITY = HWI_LONGEST_BATCH + 2 * HWI_GROUP };

/* One thread's results and scratch space. */
typedef struct {
    _Alignas(64) double values[HWI_BATCH_CAPACITY];
    double jacobians[HWI_BATCH_CAPACITY];
    hwi_totals totals;
    struct {
        _Alignas(64) double x[HWI_BATCH_CAPACITY];
        uint8_t bin_of[HWI_BATCH_CAPACITY];
        hwi_histogram histogram;
    } axes[];
} hwi_batch_worker;

/* Add a batch of the sampler's round to the worker's totals and, under VEGAS, its histograms. */
hw_status hwi_batch_run(const hwi_sampler *sampler, hwi_batch_worker *worker, hw_index number);

#endif

/* Small things that every part of the library uses. */
#ifndef HWI_CORE_H
#define HWI_CORE_H

#include <halowave/base.h>
#include <stdbool.h>

static inline hw_index hwi_min(hw_index a, hw_index b)
{
    return a < b ? a : b;
}

static inline hw_index hwi_max(hw_index a, hw_index b)
{
    return a > b ? a : b;
}

static inline hw_index hwi_clamp(hw_index value, hw_index low, hw_index high)
{
    return hwi_max(low, hwi_min(value, high));
}

static inline hw_index hwi_round_up(hw_index value, hw_index multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline hw_index hwi_divide_up(hw_index value, hw_index divisor)
{
    return value / divisor + (value % divisor != 0);
}

/* The remainder in [0, period), for a negative index too. */
static inline hw_index hwi_wrap(hw_index index, hw_index period)
{
    const hw_index rest = index % period;
    return rest < 0 ? rest + period : rest;
}

/* Where part `part` starts when `count` things are split into `parts` runs that differ by at most one. */
static inline hw_index hwi_share(hw_index count, hw_index parts, hw_index part)
{
    return part * (count / parts) + hwi_min(part, count % parts);
}

/* Copy a caller's descriptor, from this release or another, into `to`. Members that it lacks become zero. */
hw_status hwi_read_descriptor(const char *name, const void *from, void *to, size_t to_size);

/* Records and returns HW_ERR_MEMORY. */
hw_status hwi_out_of_memory(const char *what);

/* Fails with HW_ERR_STATE unless MPI has been started and not yet ended. */
hw_status hwi_require_mpi(void);

/* Collective. */
bool hwi_is_on_one_node(MPI_Comm comm);

#endif

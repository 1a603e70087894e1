/* Counts that an entry point reads or returns through a pointer whose type depends on the form of the call. */
#ifndef HWM_API_RESULT_H
#define HWM_API_RESULT_H

#include "api/call.h"

#include <limits.h>

typedef struct hwm_count_slot {
    const char *name;
    void *address;
    bool is_int;
} hwm_count_slot;

_Static_assert(sizeof(MPI_Aint) == sizeof(MPI_Count), "a slot that is not an int has 64 bits");

#define HWM_SLOT(pointer) ((hwm_count_slot){#pointer, pointer, sizeof *(pointer) == sizeof(int)})

/** The slot's value, or 0 if the call has failed or does so now for a NULL pointer. */
static inline MPI_Count hwm_count_slot_read(hwm_call *call, hwm_count_slot slot)
{
    if (!hwm_arg_pointer(call, slot.name, slot.address)) return 0;
    return slot.is_int ? *(int *)slot.address : *(MPI_Count *)slot.address;
}

/** Store `value`, or MPI_UNDEFINED if it does not fit, unless the call has failed or does so now. */
static inline void hwm_count_slot_write(hwm_call *call, hwm_count_slot slot, MPI_Count value)
{
    if (!hwm_arg_pointer(call, slot.name, slot.address)) return;
    if (slot.is_int)
        *(int *)slot.address = value > INT_MAX ? MPI_UNDEFINED : (int)value;
    else
        *(MPI_Count *)slot.address = value;
}

#endif

/* The interface between the checker and the hooks that mpicc --check links into a program (mpi/hooks/). The library
 * exports only the ABI's names, so the hooks get it from MPI_Pcontrol(HWM_PCONTROL_CHECKER, &checker). */
#ifndef HWM_CHECK_HOOKS_H
#define HWM_CHECK_HOOKS_H

#include "util/base.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Change it with anything in this file: programs keep the hooks that they were built with. */
enum { HWM_PCONTROL_CHECKER = 0x68776d02 };

/* Memory is cut into granules, which share a table of counters. An access of up to HWM_WIDEST_ACCESS bytes matters only
 * if the counter of its first byte is not 0. */
enum { HWM_GRANULE_BITS = 8, HWM_GRANULES = 1 << 18, HWM_WIDEST_ACCESS = 16 };

/** An instruction that loads or stores: twice the return address of its hook, plus one if it stores. */
typedef uint64_t hwm_instruction;

/** The adjacent bytes that one instruction has accessed in one thread, and that have not been checked yet. Its thread
 *  widens it without a lock. The checker closes it by clearing `instruction`. */
typedef struct hwm_open_run {
    _Alignas(32) _Atomic hwm_instruction instruction;
    _Atomic uintptr_t low, high;
} hwm_open_run;

enum { HWM_OPEN_RUNS = 1024 };

/** Calls of hooks lie at least 8 bytes apart, so no two in a loop of 4 KiB get the same run. */
static inline size_t hwm_open_run_index(hwm_instruction instruction)
{
    return (instruction >> 3 & (HWM_OPEN_RUNS - 2)) | (instruction & 1);
}

/** False unless the run is this instruction's, and the bytes touch it. */
HWM_INLINE bool hwm_open_run_widen(hwm_open_run *run, uintptr_t address, size_t bytes, hwm_instruction instruction)
{
    uintptr_t low = atomic_load_explicit(&run->low, memory_order_relaxed);
    uintptr_t high = atomic_load_explicit(&run->high, memory_order_relaxed), end = address + bytes;
    if (HWM_UNLIKELY(atomic_load_explicit(&run->instruction, memory_order_relaxed) != instruction || address > high ||
                     end < low))
        return false;
    if (HWM_LIKELY(end > high)) atomic_store_explicit(&run->high, end, memory_order_relaxed);
    if (HWM_UNLIKELY(address < low)) atomic_store_explicit(&run->low, address, memory_order_relaxed);
    return true;
}

typedef enum hwm_thread_event {
    HWM_BARRIER_REACHED,
    HWM_BARRIER_PASSED,
    HWM_TASK_CREATED,
    HWM_TASK_BEGUN,
    HWM_TASK_ENDED,
    HWM_TASKS_AWAITED,
    HWM_LOCK_TAKEN,    /* or anything else after which this thread may know all that the others have done */
    HWM_UNKNOWN_ORDER, /* from here on, the team may synchronise unseen */
} hwm_thread_event;

typedef struct hwm_checker {
    const _Atomic uint32_t *watched; /* by granule */

    /** An access that widens none of the thread's open runs. Returns those, or NULL. */
    hwm_open_run *(*open_run)(uintptr_t address, size_t bytes, hwm_instruction instruction);

    /** Before any atomic or volatile access, watched or not. */
    void (*synchronise)(uintptr_t address, size_t bytes, hwm_instruction instruction, bool loads);

    /** Before `function`, such as free or an operator delete, gets a block. `bytes` is 0 if it is not told the size. */
    void (*free)(void *memory, size_t bytes, uintptr_t function, hwm_instruction instruction);

    /** Round a parallel region. If `fork` returns true, each thread calls `enter` with its number, and the one that
     *  forked calls `join` at the end. */
    bool (*fork)(void);
    void (*enter)(int thread);
    void (*join)(void);
    void (*event)(hwm_thread_event event);
} hwm_checker;

#endif

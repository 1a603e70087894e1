/* The job table: a memfd that mpiexec shares with its ranks, with one slot for each rank. It has no name, so it takes
 * no space in /dev/shm, cannot collide with another job's, and is freed with its last user. */
#ifndef HWM_BOOT_JOB_TABLE_H
#define HWM_BOOT_JOB_TABLE_H

#include "boot/boot.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

/** Locates the job table: "LAUNCHER_PID TABLE_FD TABLE_INODE MEMORY_FD MEMORY_INODE RANK". */
#define HWM_JOB_VARIABLE "HALOWAVE_MPI_JOB"

/** Which program of `A : B` a task runs, where mpiexec starts the job through srun. */
#define HWM_APPLICATION_VARIABLE "HALOWAVE_MPI_APPLICATION"

/** Changes with the layout below, since a program may run under the mpiexec of another installation. */
enum { HWM_JOB_TABLE_VERSION = 2 };

/** Set in `abort` beside the exit status, which may be 0. Under srun the second one tells the ranks to exit. */
enum { HWM_JOB_ABORTED = 0x100, HWM_JOB_RELEASED = 0x200 };

typedef enum { HWM_RANK_NOT_JOINED, HWM_RANK_JOINED, HWM_RANK_FINALIZED } hwm_rank_state;

typedef struct {
    char key[HWM_BOOT_KEY_LIMIT];
    size_t bytes;
    char value[HWM_BOOT_VALUE_LIMIT];
} hwm_kvs_entry;

typedef struct {
    _Atomic hwm_rank_state state;
    int application;
    int start_error; /* the errno with which the rank's program could not be started */
    _Atomic int entry_count;
    hwm_kvs_entry entries[HWM_BOOT_ENTRY_LIMIT];
} hwm_rank_slot;

typedef struct {
    int version;
    int size;
    int cores;
    _Atomic int abort;         /* by the first rank to abort */
    _Atomic pid_t reporter;    /* the process that says why the job ends */
    _Atomic bool has_findings; /* of mpiexec --check, so the job must not end with 0 */
    _Atomic int open_reports;  /* that ranks are about to print */
    _Atomic uint32_t arrivals; /* at all fences so far */
    hwm_rank_slot slots[];     /* by rank */
} hwm_job_table;

static inline size_t hwm_job_table_bytes(int size)
{
    return sizeof(hwm_job_table) + size * sizeof(hwm_rank_slot);
}

/** A mapped job table for ranks that may use this process's cores, and its descriptor. NULL and errno on failure. A
 *  lone process passes NULL for `descriptor`, and gets plain memory. */
hwm_job_table *hwm_job_table_create(int size, int *descriptor);

/** Opens the file that another process holds as `descriptor`. -1 if it is out of reach or has another inode. */
int hwm_job_table_reopen(pid_t holder, int descriptor, ino_t inode);

/** Locks a rank's slot for as long as this process runs and keeps the descriptor open. False if it is taken. */
bool hwm_job_table_lock_slot(int descriptor, int rank);

/** The process that holds a slot, which may be a descendant of the one that mpiexec started. -1 if none does; 0 if it
 *  is in a PID namespace that hides it from the caller. */
pid_t hwm_job_table_slot_owner(int descriptor, int rank);

#endif

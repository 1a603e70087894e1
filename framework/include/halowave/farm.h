/** A task farm: numbered, independent tasks shared among workers, which are all threads of all ranks.
 *
 *  Each task runs exactly once under every schedule. So a result cannot depend on the schedule if each task's depends
 *  on its number alone, and they are stored by number or combined exactly, as with hw_sum. */
#ifndef HALOWAVE_FARM_H
#define HALOWAVE_FARM_H

#include <halowave/options.h>

typedef struct hw_farm hw_farm;

typedef enum hw_farm_schedule {
    HW_FARM_DYNAMIC = 0, /**< A worker that is free takes the next task. Every rank computes; none only hands out. */
    HW_FARM_BLOCK = 1,   /**< Each worker has one run of consecutive tasks. */
    HW_FARM_CYCLIC = 2   /**< Tasks go to the workers in turn. */
} hw_farm_schedule;

/** Do one task, on this rank's thread number `thread`, without calling MPI. `work` starts as 1; set it to what the
 *  task cost, in any unit, to have loads counted in that. To fail, return hw_error_set(...). */
typedef hw_status hw_task_function(void *context, hw_index task, int thread, int64_t *work);

typedef struct hw_farm_desc {
    size_t size;
    hw_task_function *task;
    void *context;
    int64_t schedule; /**< An hw_farm_schedule. */
} hw_farm_desc;

/** Create a farm on a duplicate of `comm`, with hw_options_threads(options) threads on this rank. Collective, like
 *  all that follow. */
HW_API hw_status hw_farm_create(MPI_Comm comm, const hw_farm_desc *desc, const hw_options *options, hw_farm **farm);
HW_API void hw_farm_destroy(hw_farm *farm);

/** Do `count` tasks, numbered from `first`. If some fail, the status and message are those of the lowest. */
HW_API hw_status hw_farm_run(hw_farm *farm, hw_index first, hw_index count);

/** The same in time slices, between which the caller may write results, show progress or stop: start, then work until
 * no task is `left`. In a slice each worker does at most `most_tasks`, and after its first begins none later than
 *  `seconds`; 0 lifts either limit. Which tasks a slice does depends on the schedule. A failure abandons the rest. */
HW_API hw_status hw_farm_start(hw_farm *farm, hw_index first, hw_index count);
HW_API hw_status hw_farm_work(hw_farm *farm, hw_index most_tasks, double seconds, hw_index *left);

/** Called by a task function, with its `thread`, that is about to return with its task unfinished. The worker's slice
 *  then ends, and its next begins with the same task. So no task need outlast a slice. Local. */
HW_API void hw_farm_suspend(hw_farm *farm, int thread);

/** What one worker has done since the farm was created. */
typedef struct hw_load {
    int64_t rank, thread, tasks, work;
    int64_t draws;  /**< Requests for tasks that it made of rank 0's counter, under the dynamic schedule. */
    double seconds; /**< Inside the task function. */
} hw_load;

/** Point `loads` at every worker's load, by rank and then thread, until the next call. Returns how many there are. */
HW_API int hw_farm_loads(hw_farm *farm, const hw_load **loads);

#endif

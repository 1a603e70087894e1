/* The task farm under every schedule, with ranks that differ in their threads. */
#include "../support.h"

#include <time.h>

enum { MOST_TASKS = 400 };

typedef struct {
    int visits[MOST_TASKS], worker[MOST_TASKS];
    hw_index failing_from;
    long nanoseconds;
} record;

static hw_status visit(void *context, hw_index task, int thread, int64_t *work)
{
    record *seen = context;
    if (seen->nanoseconds) nanosleep(&(struct timespec){.tv_nsec = seen->nanoseconds}, NULL);
    if (task >= seen->failing_from && task % 3 == 0) return hw_error_set(HW_ERR_FAILED, "task %d broke.", (int)task);
#pragma omp atomic
    seen->visits[task]++;
    seen->worker[task] = thread;
    *work = task;
    return HW_OK;
}

static hw_farm *create_farm(record *seen, int schedule, int threads)
{
    *seen = (record){.failing_from = MOST_TASKS};
    hw_options *options;
    hw_farm *farm;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", (char[]){(char)('0' + threads), '\0'}));
    assert_ok(
        hw_farm_create(MPI_COMM_WORLD, &(hw_farm_desc){sizeof(hw_farm_desc), visit, seen, schedule}, options, &farm));
    hw_options_destroy(options);
    return farm;
}

static void work_in_shifts(hw_farm *farm, hw_index first, hw_index count, hw_index most, double seconds)
{
    const hw_load *loads;
    const int workers = hw_farm_loads(farm, &loads);
    assert_ok(hw_farm_start(farm, first, count));
    for (hw_index before = count, left; before > 0; before = left) {
        assert_ok(hw_farm_work(farm, most, seconds, &left));
        assert_in_range(before - left, 1, most ? most * workers : count);
    }
}

static void every_task_runs_once_and_is_counted(void **state)
{
    (void)state;
    uint64_t random = 11;
    for (int trial = 0; trial < 36; trial++) {
        record seen;
        hw_farm *farm = create_farm(&seen, trial % 3, 1 + (trial / 3 + world_rank()) % 3);
        const hw_index first = random_between(&random, 0, 50), middle = first + random_between(&random, 0, 6);
        const hw_index end = middle + random_between(&random, 0, 200), most = random_between(&random, 0, 20);
        assert_ok(hw_farm_run(farm, first, middle - first));
        work_in_shifts(farm, middle, end - middle, most, trial % 4 ? 0 : 1e-6);

        MPI_Allreduce(MPI_IN_PLACE, seen.visits, MOST_TASKS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        for (int task = 0; task < MOST_TASKS; task++) assert_int_equal(seen.visits[task], task >= first && task < end);
        const hw_load *loads;
        hw_index tasks = 0, work = 0;
        for (int worker = hw_farm_loads(farm, &loads) - 1; worker >= 0; worker--) {
            tasks += loads[worker].tasks;
            work += loads[worker].work;
        }
        assert_int_equal(tasks, end - first);
        assert_int_equal(work, (first + end - 1) * (end - first) / 2);
        hw_farm_destroy(farm);
    }
}

static void fixed_schedules_give_each_worker_its_own_tasks(void **state)
{
    (void)state;
    for (int schedule = HW_FARM_BLOCK; schedule <= HW_FARM_CYCLIC; schedule++) {
        record seen;
        hw_farm *farm = create_farm(&seen, schedule, 2);
        const int workers = 2 * world_size();
        work_in_shifts(farm, 0, 7 * workers, 3, 0);
        bool wrong = false;
        for (int task = 0; task < 7 * workers; task++) {
            const int owner = schedule == HW_FARM_BLOCK ? task / 7 : task % workers;
            wrong |= owner / 2 == world_rank() && (!seen.visits[task] || seen.worker[task] != owner % 2);
        }
        assert_false(on_any_rank(wrong));
        hw_farm_destroy(farm);
    }
}

static void every_rank_computes_under_the_dynamic_schedule(void **state)
{
    (void)state;
    record seen;
    hw_farm *farm = create_farm(&seen, HW_FARM_DYNAMIC, 1);
    hw_index left;
    assert_ok(hw_farm_start(farm, 0, MOST_TASKS));
    assert_ok(hw_farm_work(farm, 5, 0, &left));
    const hw_load *loads;
    for (int worker = hw_farm_loads(farm, &loads) - 1; worker >= 0; worker--) assert_int_equal(loads[worker].tasks, 5);
    hw_farm_destroy(farm);
}

static void the_lowest_failure_is_reported_and_the_farm_goes_on(void **state)
{
    (void)state;
    for (int schedule = 0; schedule < 3; schedule++) {
        record seen;
        hw_farm *farm = create_farm(&seen, schedule, 3);
        seen.failing_from = 100;
        seen.nanoseconds = 1000;
        assert_refused(hw_farm_run(farm, 0, MOST_TASKS), HW_ERR_FAILED, "task 102 broke");
        assert_refused(hw_farm_run(farm, 0, -1), HW_ERR_ARGUMENT, "-1 tasks");
        assert_ok(hw_farm_run(farm, 0, 100));
        hw_farm_destroy(farm);
    }
}

typedef struct {
    hw_farm *farm;
    int calls[MOST_TASKS], owner[MOST_TASKS];
} instalments;

static hw_status take_several_calls(void *context, hw_index task, int thread, int64_t *work)
{
    instalments *seen = context;
    (void)work;
    if (seen->calls[task] > 0 && seen->owner[task] != thread) return hw_error_set(HW_ERR_FAILED, "a task has moved.");
    seen->owner[task] = thread;
    if (++seen->calls[task] <= task % 3) hw_farm_suspend(seen->farm, thread);
    return HW_OK;
}

static void a_suspended_task_goes_on_with_its_worker_and_counts_once(void **state)
{
    (void)state;
    enum { TASKS = 37 };
    for (int schedule = 0; schedule < 3; schedule++) {
        instalments seen = {0};
        const hw_farm_desc desc = {sizeof desc, take_several_calls, &seen, schedule};
        assert_ok(hw_farm_create(MPI_COMM_WORLD, &desc, NULL, &seen.farm));
        assert_ok(hw_farm_run(seen.farm, 0, TASKS));
        MPI_Allreduce(MPI_IN_PLACE, seen.calls, TASKS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        for (int task = 0; task < TASKS; task++) assert_int_equal(seen.calls[task], 1 + task % 3);
        const hw_load *loads;
        hw_index tasks = 0;
        for (int worker = hw_farm_loads(seen.farm, &loads) - 1; worker >= 0; worker--) tasks += loads[worker].tasks;
        assert_int_equal(tasks, TASKS);
        hw_farm_destroy(seen.farm);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once_and_is_counted),
        cmocka_unit_test(fixed_schedules_give_each_worker_its_own_tasks),
        cmocka_unit_test(every_rank_computes_under_the_dynamic_schedule),
        cmocka_unit_test(the_lowest_failure_is_reported_and_the_farm_goes_on),
        cmocka_unit_test(a_suspended_task_goes_on_with_its_worker_and_counts_once),
    };
    return run_on_ranks("farm", tests, sizeof tests / sizeof *tests);
}

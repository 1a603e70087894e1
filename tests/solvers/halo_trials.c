/* The comparison of halos, on a made-up solver that can be told to go wrong, and its verdicts on made-up times. */
#include "../framework/support.h"
#include "program/compare/halos/study.h"

#include <string.h>

typedef struct {
    hw_grid *grid;
    hw_field *field;
    hw_index steps;
} made_up;

static int wrong_on_ranks;
static bool is_iterative;

static double initial_value(void *job, const hw_index index[3])
{
    return index[0] == 5 && ((solver_job *)job)->ranks == wrong_on_ranks ? 1 + 0x1p-52 : 1;
}

static hw_status set_up(void *context, solver_job *job, hw_index steps)
{
    (void)steps;
    made_up *self = context;
    const hw_grid_desc desc = {.size = sizeof desc, .dimensions = 1, .cells = {7}};
    HW_TRY(hw_grid_create(job->comm, &desc, job->options, &self->grid));
    HW_TRY(hw_field_create(self->grid, "u", HW_F64, 0, &self->field));
    hw_field_fill(self->field, initial_value, job);
    return HW_OK;
}

static hw_status advance(void *context, hw_index steps)
{
    ((made_up *)context)->steps += steps;
    return HW_OK;
}

static trial_state state(const void *context)
{
    return (trial_state){
        STEPS_ADAPTIVE, 1, {7, 1, 1}, ((const made_up *)context)->steps, .depth = 1, .is_iterative = is_iterative};
}

static hw_field *field(const void *context, int position)
{
    return position == 0 ? ((const made_up *)context)->field : NULL;
}

static void release(void *context)
{
    const made_up *self = context;
    hw_field_destroy(self->field);
    hw_grid_destroy(self->grid);
}

static hw_status compare_made_up(findings *found)
{
    static const trial_methods methods = {sizeof(made_up), set_up, advance, state, field, release};
    run_file *file;
    assert_int_equal(run_file_parse("case.ini", "[compare]\nrounds = 3\nsteps = 4\n", &file), HW_OK);
    run_file_define_names(file, NULL);
    solver_job job = {
        .solver = &(solver){.trial = &methods}, .comm = MPI_COMM_WORLD, .threads = 1, .file = file, .quiet = true};
    MPI_Comm_rank(job.comm, &job.rank);
    MPI_Comm_size(job.comm, &job.ranks);
    verdicts omissions = {0};
    const hw_status status = study_halos(&job, found, &omissions, &(trial_state){0});
    verdicts_release(&omissions);
    run_file_destroy(file);
    return status;
}

static void one_wrong_bit_fails_unless_the_solver_iterates(void **unused)
{
    (void)unused;
    for (int attempt = 0; attempt < 3; attempt++) {
        wrong_on_ranks = attempt > 0;
        is_iterative = attempt == 2;
        findings found = {0};
        assert_int_equal(compare_made_up(&found), attempt == 1 ? HW_ERR_FAILED : HW_OK);
        if (attempt == 1) assert_non_null(strstr(hw_error_message(), "left other cells"));
        for (int at = 0; at < found.count[HALO_TRIALS]; at++) {
            const double *row = found.rows[HALO_TRIALS][at];
            assert_int_equal((int)row[ROW_SAME_BITS], row[ROW_RANKS] != wrong_on_ranks);
        }
        findings_release(&found);
    }
}

static void add_row(findings *found, study_kind study, halo_schedule schedule, int ranks, int depth, double seconds)
{
    const findings_row row = {[ROW_STUDY] = study,
                              [ROW_SCHEDULE] = schedule,
                              [ROW_RANKS] = ranks,
                              [ROW_DEPTH] = depth,
                              [ROW_CELLS] = study == STUDY_WEAK ? 800 * ranks : 800,
                              [ROW_STEPS] = 10,
                              [ROW_SECONDS] = seconds,
                              [ROW_SPREAD] = 0.1};
    memcpy(findings_add(found, HALO_TRIALS), row, sizeof row);
}

static void verdicts_follow_the_times(void **unused)
{
    (void)unused;
    findings found = {0};
    add_row(&found, STUDY_HALOS, HALO_BLOCKING, 8, 1, 4);
    add_row(&found, STUDY_HALOS, HALO_OVERLAPPED, 8, 1, 3.8);
    add_row(&found, STUDY_HALOS, HALO_DEEP, 8, 2, 2.1);
    add_row(&found, STUDY_HALOS, HALO_DEEP, 8, 4, 2);
    add_row(&found, STUDY_HALOS, HALO_DEEP, 8, 16, 3); /* the last is the default */
    add_row(&found, STUDY_STRONG, HALO_DEEP, 1, 16, 12);
    add_row(&found, STUDY_STRONG, HALO_DEEP, 4, 16, 4);
    add_row(&found, STUDY_STRONG, HALO_DEEP, 8, 16, 3);
    add_row(&found, STUDY_WEAK, HALO_DEEP, 1, 16, 12);
    add_row(&found, STUDY_WEAK, HALO_DEEP, 8, 16, 15);
    findings_add(&found, HALO_CONDITIONS);
    halo_tables_judge(&found);
    verdicts said = {0};
    verdicts_conclude(&found, &said);
    const char *const wanted[] = {
        "gives a tie with blocking", "depth 4, gives 2.00 times the speed of blocking. 1 other depth ties",
        "Set tuning.depth = 4, for 1.50 times",
        "4.00 times the speed of 1 rank, an efficiency of 50%. It falls below 70% beyond 4 ranks",
        "1.25 times as long on 8 ranks as on 1, an efficiency of 80%"};
    assert_int_equal(said.count, sizeof wanted / sizeof *wanted);
    for (int at = 0; at < said.count; at++)
        if (!strstr(said.texts[at], wanted[at])) fail_msg("%s", said.texts[at]);
    verdicts_release(&said);
    findings_release(&found);
}

static bool says(double gain, double load, const char *words)
{
    findings found = {0};
    add_row(&found, STUDY_HALOS, HALO_BLOCKING, 8, 1, 4);
    add_row(&found, STUDY_HALOS, HALO_OVERLAPPED, 8, 1, 4);
    add_row(&found, STUDY_HALOS, HALO_DEEP, 8, 4, 1);
    add_row(&found, STUDY_HALOS, HALO_DEEP, 8, 16, gain);
    for (int at = 0; at < found.count[HALO_TRIALS]; at++) found.rows[HALO_TRIALS][at][ROW_SPREAD] = 0;
    findings_add(&found, HALO_CONDITIONS)[HALO_LOAD] = load;
    halo_tables_judge(&found);
    verdicts said = {0};
    verdicts_conclude(&found, &said);
    bool is_said = false;
    for (int at = 0; at < said.count; at++) is_said |= strstr(said.texts[at], words) != NULL;
    verdicts_release(&said);
    findings_release(&found);
    return is_said;
}

static void advice_needs_a_quiet_machine_and_a_real_gain(void **unused)
{
    (void)unused;
    assert_true(says(1.2, 0, "Set tuning"));
    assert_false(says(1.02, 0, "Set tuning"));
    assert_false(says(1.2, 0.3, "Set tuning"));
    assert_true(says(1.2, 0.3, "busy: ranks waited for a core for 30%"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_wrong_bit_fails_unless_the_solver_iterates),
                                       cmocka_unit_test(verdicts_follow_the_times),
                                       cmocka_unit_test(advice_needs_a_quiet_machine_and_a_real_gain)};
    return run_on_ranks("halo trials", tests, sizeof tests / sizeof *tests);
}

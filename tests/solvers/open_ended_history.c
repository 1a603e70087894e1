/* Histories of unknown length, in real outputs, against the whole stream. */
#include "program/run/history.h"

#include "../framework/support.h"

#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROBES = 4, WIDTH = PROBES + 1, FRAME_EVERY = 9000 };

static const history_probe probes[PROBES] = {{.name = "noise"}, {.name = "rise"}, {.name = "gaps"}, {.name = "empty"}};

static const char *path_with(const char *ending)
{
    static char path[64];
    snprintf(path, sizeof path, "history_on_%d.h5%s", world_size(), ending);
    return path;
}

/* Even steps, steps that grow from tiny ones, steps that shrink to tiny ones, and bursts. */
typedef enum { EVEN, GROWING, SHRINKING, BURSTS, PACES } pace;

static double time_of(pace steps, hw_index number)
{
    const double n = (double)number;
    const hw_index burst = number / 3000;
    return (double[]){n, n * n * n, n / (n + 1000), (double)burst + (double)(number % 3000) * 1e-6}[steps];
}

static void sample_of(pace steps, hw_index number, double row[WIDTH])
{
    uint64_t dice = (uint64_t)number * 7919;
    const double noise = random_unit(&dice), gaps = number / 777 % 2 ? random_unit(&dice) : NAN;
    memcpy(row, (double[]){time_of(steps, number), noise, (double)number, gaps, NAN}, WIDTH * sizeof *row);
}

typedef enum { FINISH, CHECKPOINT, KILL } ending;

static void check_extremes(const history *followed, pace steps, hw_index samples)
{
    double row[WIDTH], least = INFINITY, greatest = -INFINITY;
    for (hw_index number = 0; number < samples; number++) {
        sample_of(steps, number, row);
        least = fmin(least, row[1]);
        greatest = fmax(greatest, row[1]);
    }
    report *result = report_object(NULL, NULL);
    history_report(followed, row + 1, result);
    const report *pair = json_object_object_get(json_object_object_get(result, "extremes"), "noise");
    assert_true(json_object_get_double(json_object_array_get_idx(pair, 0)) == least);
    assert_true(json_object_get_double(json_object_array_get_idx(pair, 1)) == greatest);
    report_destroy(result);
}

/* Go on with a run of `samples` until `until` of them are taken. */
static void attempt(int64_t flags, pace steps, hw_index samples, hw_index until, ending how)
{
    hw_output *output;
    hw_index done = 0, frames;
    const hw_output_desc desc = {.size = sizeof desc, .path = path_with(""), .flags = flags, .identity = "job = test"};
    assert_ok(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    assert_ok(hw_output_add_value(output, &(hw_value){sizeof(hw_value), "done", HW_I64, 1, &done, 0, 0}));
    assert_ok(hw_output_restore(output, &frames));
    frames = frames < 0 ? 0 : frames;
    for (hw_index number = done; number < samples; number++)
        frames += number % FRAME_EVERY == 0 || number == samples - 1;
    const history_desc plan = {.comm = MPI_COMM_WORLD,
                               .output = output,
                               .probes = probes,
                               .probe_count = PROBES,
                               .frames = frames,
                               .samples_left = -1,
                               .end = time_of(steps, samples - 1),
                               .samples_done = done,
                               .time = done ? time_of(steps, done - 1) : 0};
    history *followed;
    assert_ok(history_create(&plan, &followed));
    assert_ok(hw_output_begin(output, frames));
    while (done < until) {
        double row[WIDTH];
        sample_of(steps, done++, row);
        history_add(followed, row, 1);
        if ((done - 1) % FRAME_EVERY == 0 || done == samples) assert_ok(hw_output_write_frame(output, row[0], NULL));
    }
    if (how != KILL) assert_ok((how == FINISH ? hw_output_finish : hw_output_checkpoint)(output));
    if (world_rank() == 0) check_extremes(followed, steps, until);
    hw_output_destroy(output);
    history_destroy(followed);
    MPI_Barrier(MPI_COMM_WORLD);
}

typedef struct {
    hw_index rows;
    double columns[WIDTH][HISTORY_ROWS];
} table;

static void read_table(table *found)
{
    hw_reader *reader;
    memset(found, 0, sizeof *found);
    assert_ok(hw_reader_open(path_with(""), &reader));
    found->rows = reader->history_time->reserved;
    assert_true(found->rows == reader->samples && found->rows <= HISTORY_ROWS);
    for (int column = 0; column < WIDTH; column++) {
        char name[32];
        snprintf(name, sizeof name, "history/%s", column ? probes[column - 1].name : "time");
        assert_ok(hw_array_read(hw_reader_find(reader, name), NULL, HW_F64, found->columns[column]));
    }
    hw_reader_close(reader);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The probe "rise" is a sample's number. No sample that was dropped is far, in time, from one that was kept. */
static void check_table(pace steps, hw_index samples)
{
    static table found;
    read_table(&found);
    assert_int_equal(found.rows, samples < HISTORY_ROWS ? samples : HISTORY_ROWS);
    assert_true(found.columns[2][0] == 0 && found.columns[2][found.rows - 1] == (double)samples - 1);
    double all[WIDTH][2] = {0}, kept[WIDTH][2] = {0}, row[WIDTH];
    for (hw_index number = 0, next = 0; number < samples; number++) {
        sample_of(steps, number, row);
        const bool is_kept = found.columns[2][next] == (double)number;
        for (int column = 0; column < WIDTH; column++) {
            for (int side = 0; side < 2; side++) {
                all[column][side] = fmax(all[column][side], side ? row[column] : 1 - row[column]);
                if (is_kept) kept[column][side] = fmax(kept[column][side], side ? row[column] : 1 - row[column]);
            }
            if (is_kept) assert_memory_equal(&found.columns[column][next], &row[column], sizeof *row);
        }
        if (is_kept)
            next++;
        else
            assert_true(fmin(row[0] - found.columns[0][next - 1], found.columns[0][next] - row[0]) <
                        time_of(steps, samples - 1) / 2000);
    }
    assert_memory_equal(all, kept, sizeof all);
}

static void true_samples_are_spread_over_time_with_both_ends_and_the_extremes(void **unused)
{
    (void)unused;
    const hw_index lengths[] = {1, 2, 57, HISTORY_ROWS, HISTORY_ROWS + 1, 23456, 200003};
    for (pace steps = EVEN; steps < PACES; steps++)
        for (size_t which = steps == EVEN ? 0 : 5; which < sizeof lengths / sizeof *lengths; which++) {
            attempt(HW_OUTPUT_REPLACE, steps, lengths[which], lengths[which], FINISH);
            check_table(steps, lengths[which]);
        }
}

static void stops_and_kills_change_no_bit(void **unused)
{
    (void)unused;
    enum { SAMPLES = 60001 };
    static table unbroken, broken;
    for (pace steps = EVEN; steps < PACES; steps++) {
        attempt(HW_OUTPUT_REPLACE, steps, SAMPLES, SAMPLES, FINISH);
        read_table(&unbroken);
        attempt(HW_OUTPUT_REPLACE, steps, SAMPLES, 5, CHECKPOINT);
        attempt(HW_OUTPUT_RESUME, steps, SAMPLES, HISTORY_ROWS, CHECKPOINT);
        attempt(HW_OUTPUT_RESUME, steps, SAMPLES, 31000, KILL);
        attempt(HW_OUTPUT_RESUME, steps, SAMPLES, 40123, CHECKPOINT);
        attempt(HW_OUTPUT_RESUME, steps, SAMPLES, SAMPLES, KILL);
        attempt(HW_OUTPUT_RESUME, steps, SAMPLES, SAMPLES, FINISH);
        read_table(&broken);
        assert_memory_equal(&unbroken, &broken, sizeof broken);
    }
}

static void move(const char *from, const char *to, int (*how)(const char *, const char *))
{
    char source[64];
    snprintf(source, sizeof source, "%s", path_with(from));
    if (world_rank() == 0) assert_int_equal(how(source, path_with(to)), 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* That leaves the settled copy as the .part file, beside a checkpoint of the log before. */
static void a_kill_between_settling_and_renaming_loses_nothing(void **unused)
{
    (void)unused;
    for (hw_index samples = 500; samples < 100000; samples *= 100) {
        attempt(HW_OUTPUT_REPLACE, GROWING, samples, samples - 7, CHECKPOINT);
        move(".checkpoint", ".kept", link);
        attempt(HW_OUTPUT_RESUME, GROWING, samples, samples, FINISH);
        move("", ".part", rename);
        move(".kept", ".checkpoint", rename);
        attempt(HW_OUTPUT_RESUME, GROWING, samples, samples, FINISH);
        check_table(GROWING, samples);
    }
}

static void a_resumed_run_may_end_later_or_sooner(void **unused)
{
    (void)unused;
    for (pace steps = EVEN; steps < PACES; steps++) {
        attempt(HW_OUTPUT_REPLACE, steps, 100, 100, FINISH);
        attempt(HW_OUTPUT_RESUME, steps, 9500, 9500, FINISH);
        check_table(steps, 9500);
        attempt(HW_OUTPUT_RESUME, steps, 40000, 40000, FINISH);
        attempt(HW_OUTPUT_RESUME, steps, 70000, 65000, CHECKPOINT);
        attempt(HW_OUTPUT_RESUME, steps, 95000, 80000, CHECKPOINT);
        attempt(HW_OUTPUT_RESUME, steps, 90000, 90000, FINISH);
        check_table(steps, 90000);
    }
}

static void resuming_a_finished_run_leaves_its_file_alone(void **unused)
{
    (void)unused;
    struct stat before, after;
    attempt(HW_OUTPUT_REPLACE, EVEN, 12000, 12000, FINISH);
    assert_int_equal(stat(path_with(""), &before), 0);
    attempt(HW_OUTPUT_RESUME, EVEN, 12000, 12000, FINISH);
    assert_int_equal(stat(path_with(""), &after), 0);
    assert_memory_equal(&before.st_mtim, &after.st_mtim, sizeof after.st_mtim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(true_samples_are_spread_over_time_with_both_ends_and_the_extremes),
        cmocka_unit_test(stops_and_kills_change_no_bit),
        cmocka_unit_test(a_kill_between_settling_and_renaming_loses_nothing),
        cmocka_unit_test(a_resumed_run_may_end_later_or_sooner),
        cmocka_unit_test(resuming_a_finished_run_leaves_its_file_alone),
    };
    return run_on_ranks("history", tests, sizeof tests / sizeof *tests);
}

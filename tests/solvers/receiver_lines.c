/* Histories with lines of receivers, in real outputs, against the samples that were given. */
#include "program/run/history.h"

#include "../framework/support.h"

#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { FRAME_EVERY = 1700, MOST_PROBES = 4, MOST_VALUES = 40100 };

static const history_probe near = {.name = "near", .place = {1}};
static const history_probe row = {.name = "row", .place = {2, 5}, .count = 7, .to = {8, 5}};
static const history_probe moved_row = {.name = "row", .place = {2, 5}, .count = 7, .to = {9, 5}};
static const history_probe slant = {.name = "slant", .place = {3, 1}, .count = 3, .to = {6, 5}};
static const history_probe lone = {.name = "lone", .place = {4}, .count = 1, .to = {4}};

typedef struct {
    history_probe probes[MOST_PROBES + 1];
    hw_index samples;
    bool counted;
} plan;

static const char *path_with(const char *ending)
{
    static char path[64];
    snprintf(path, sizeof path, "lines_on_%d.h5%s", world_size(), ending);
    return path;
}

static double value_of(const history_probe *probe, hw_index point, hw_index sample)
{
    uint64_t dice = (uint64_t)(sample * 7919 + point * 104729) + (uint64_t)(probe->place[0] + 10 * probe->to[0]);
    return random_unit(&dice) - 0.5;
}

static hw_index points_of(const history_probe *probe)
{
    return probe->count > 0 ? probe->count : 1;
}

static const double *sample_of(const plan *run, hw_index number)
{
    static double sample[MOST_VALUES];
    double *value = sample;
    *value++ = (double)number;
    for (const history_probe *probe = run->probes; probe->name; probe++)
        for (hw_index point = 0; point < points_of(probe); point++) *value++ = value_of(probe, point, number);
    return sample;
}

typedef struct {
    hw_output *output;
    history *followed;
    hw_index done;
} attempt;

static hw_status begin(attempt *self, int64_t flags, const plan *run)
{
    hw_index frames;
    *self = (attempt){0};
    const hw_output_desc desc = {.size = sizeof desc, .path = path_with(""), .flags = flags, .identity = "job = test"};
    assert_ok(hw_output_create(MPI_COMM_WORLD, &desc, &self->output));
    assert_ok(hw_output_add_value(self->output, &(hw_value){sizeof(hw_value), "done", HW_I64, 1, &self->done, 0, 0}));
    assert_ok(hw_output_restore(self->output, &frames));
    frames = frames < 0 ? 0 : frames;
    for (hw_index number = self->done; number < run->samples; number++)
        frames += number % FRAME_EVERY == 0 || number == run->samples - 1;
    history_desc wanted = {.comm = MPI_COMM_WORLD,
                           .output = self->output,
                           .probes = run->probes,
                           .frames = frames,
                           .samples_left = run->counted ? run->samples - self->done : -1,
                           .end = (double)run->samples - 1,
                           .samples_done = self->done,
                           .time = self->done ? (double)self->done - 1 : 0};
    while (run->probes[wanted.probe_count].name) wanted.probe_count++;
    HW_TRY(history_create(&wanted, &self->followed));
    return hw_output_begin(self->output, frames);
}

static hw_status advance(attempt *self, const plan *run, hw_index until)
{
    while (self->done < until) {
        const hw_index number = self->done++;
        history_add(self->followed, sample_of(run, number), 1);
        if (number % FRAME_EVERY == 0 || self->done == run->samples)
            HW_TRY(hw_output_write_frame(self->output, (double)number, NULL));
    }
    return HW_OK;
}

static void end(attempt *self)
{
    hw_output_destroy(self->output);
    history_destroy(self->followed);
    MPI_Barrier(MPI_COMM_WORLD);
}

typedef enum { FINISH, CHECKPOINT, KILL } ending;

static double extremes[MOST_PROBES][2]; /* as the latest attempt reported them */

static void go(int64_t flags, const plan *run, hw_index until, ending how)
{
    attempt self;
    assert_ok(begin(&self, flags, run));
    assert_ok(advance(&self, run, until));
    if (how != KILL) assert_ok((how == FINISH ? hw_output_finish : hw_output_checkpoint)(self.output));
    report *result = report_object(NULL, NULL);
    history_report(self.followed, sample_of(run, until - 1) + 1, result);
    for (int probe = 0; world_rank() == 0 && run->probes[probe].name; probe++) {
        const report *pair =
            json_object_object_get(json_object_object_get(result, "extremes"), run->probes[probe].name);
        for (int side = 0; side < 2; side++)
            extremes[probe][side] = json_object_get_double(json_object_array_get_idx(pair, side));
    }
    report_destroy(result);
    end(&self);
}

static const hw_array *find(const hw_reader *reader, const char *probe)
{
    char name[64];
    snprintf(name, sizeof name, "history/%s", probe);
    return hw_reader_find(reader, name);
}

/* The probe has every sample from `since` on, and NaN before. */
static void check_probe(const plan *run, int which, hw_index since)
{
    const history_probe *probe = &run->probes[which];
    hw_reader *reader;
    assert_ok(hw_reader_open(path_with(""), &reader));
    assert_true(reader->samples == run->samples && reader->history_time->reserved == run->samples);
    const hw_array *array = find(reader, probe->name);
    assert_true(array->role == HW_ARRAY_HISTORY && array->dimensions == 1 + (probe->count > 0));
    assert_int_equal(hw_array_count(array, NULL), run->samples * points_of(probe));
    double *values = calloc(run->samples, points_of(probe) * sizeof *values), least = INFINITY, greatest = -INFINITY;
    assert_ok(hw_array_read(array, NULL, HW_F64, values));
    for (hw_index at = 0; at < run->samples * points_of(probe); at++) {
        const hw_index sample = at / points_of(probe);
        assert_true(sample < since ? isnan(values[at]) : values[at] == value_of(probe, at % points_of(probe), sample));
        least = fmin(least, values[at]);
        greatest = fmax(greatest, values[at]);
    }
    assert_true(world_rank() > 0 || (extremes[which][0] == least && extremes[which][1] == greatest));
    free(values);
    hw_reader_close(reader);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_all(const plan *run)
{
    for (int probe = 0; run->probes[probe].name; probe++) check_probe(run, probe, 0);
}

static void every_sample_is_kept_whatever_the_length(void **unused)
{
    (void)unused;
    const hw_index lengths[] = {1, 7, 4097, 4098, 23456};
    for (int which = 0; which < 10; which++) {
        const plan run = {{row, near, lone, slant}, lengths[which / 2], which % 2};
        go(HW_OUTPUT_REPLACE, &run, run.samples, FINISH);
        check_all(&run);
    }
}

static void a_line_may_be_wider_than_any_buffer(void **unused)
{
    (void)unused;
    const plan run = {{near, {.name = "wide", .count = 40003, .to = {1}}}, 31, false};
    go(HW_OUTPUT_REPLACE, &run, 11, CHECKPOINT);
    go(HW_OUTPUT_RESUME, &run, run.samples, FINISH);
    check_all(&run);
}

static void check_positions(const hw_reader *reader, const char *line, const char *label, double first, double step)
{
    const hw_array *positions = find(reader, line)->coordinates[1];
    assert_int_equal(positions->role, HW_ARRAY_POSITIONS);
    for (hw_index point = 0; point < positions->shape[0]; point++)
        assert_true(hw_array_value(positions, point) == first + step * (double)point);
    char *text = hw_array_attribute(positions, "long_name");
    assert_string_equal(text, label);
    free(text);
}

static void positions_are_a_coordinate_or_the_distance(void **unused)
{
    (void)unused;
    go(HW_OUTPUT_REPLACE, &(plan){{row, slant}, 7, true}, 7, FINISH);
    hw_reader *reader;
    assert_ok(hw_reader_open(path_with(""), &reader));
    check_positions(reader, "row", "x", 2, 1);
    check_positions(reader, "slant", "distance along the line", 0, 2.5);
    hw_reader_close(reader);
    MPI_Barrier(MPI_COMM_WORLD);
    attempt self;
    assert_refused(begin(&self, HW_OUTPUT_REPLACE, &(plan){{{.name = "row_position"}, row}, 7, true}), HW_ERR_ARGUMENT,
                   "/history/row_position is taken");
    end(&self);
}

/* The log grows at 4,097 rows, and again at 8,194: after a checkpoint, and before a kill. */
static void stops_and_kills_lose_nothing(void **unused)
{
    (void)unused;
    for (int counted = 0; counted < 2; counted++) {
        const plan run = {{near, row}, 12001, counted};
        go(HW_OUTPUT_REPLACE, &run, 4000, CHECKPOINT);
        go(HW_OUTPUT_RESUME, &run, 4500, KILL);
        go(HW_OUTPUT_RESUME, &run, 8194, CHECKPOINT);
        go(HW_OUTPUT_RESUME, &run, 11000, KILL);
        go(HW_OUTPUT_RESUME, &run, run.samples, KILL);
        go(HW_OUTPUT_RESUME, &run, run.samples, FINISH);
        check_all(&run);
        struct stat before, after;
        assert_int_equal(stat(path_with(""), &before), 0);
        go(HW_OUTPUT_RESUME, &run, run.samples, FINISH);
        assert_int_equal(stat(path_with(""), &after), 0);
        assert_memory_equal(&before.st_mtim, &after.st_mtim, sizeof after.st_mtim);
    }
}

static void a_resumed_run_may_end_later_and_add_move_or_drop_lines(void **unused)
{
    (void)unused;
    for (int counted = 0; counted < 2; counted++) {
        go(HW_OUTPUT_REPLACE, &(plan){{near}, 100, counted}, 100, FINISH);
        go(HW_OUTPUT_RESUME, &(plan){{row, near}, 3000, counted}, 2000, CHECKPOINT);
        go(HW_OUTPUT_RESUME, &(plan){{slant, near, row}, 2500, counted}, 2100, KILL);
        const plan later = {{slant, near, row}, 11000, counted}, moved = {{moved_row, slant}, 11100, counted};
        go(HW_OUTPUT_RESUME, &later, later.samples, FINISH);
        for (int probe = 0; probe < 3; probe++) check_probe(&later, probe, (hw_index[]){2000, 0, 100}[probe]);
        go(HW_OUTPUT_RESUME, &moved, moved.samples, FINISH);
        for (int probe = 0; probe < 2; probe++) check_probe(&moved, probe, probe ? 2000 : 11000);
        go(HW_OUTPUT_RESUME, &(plan){{near}, 11200, counted}, 11200, FINISH);
        hw_reader *reader;
        assert_ok(hw_reader_open(path_with(""), &reader));
        assert_true(reader->samples == HISTORY_ROWS && !find(reader, "row") && !find(reader, "row_position"));
        assert_true(hw_array_value(find(reader, "near"), HISTORY_ROWS - 1) == value_of(&near, 0, 11199));
        hw_reader_close(reader);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void a_log_that_cannot_grow_fails_the_run_and_can_be_resumed(void **unused)
{
    (void)unused;
    const plan run = {{row}, 6000, false};
    attempt self;
    struct rlimit usual;
    struct stat part;
    assert_ok(begin(&self, HW_OUTPUT_REPLACE, &run));
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(stat(path_with(".part"), &part), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){part.st_size, usual.rlim_max}), 0);
    const hw_status status = advance(&self, &run, run.samples);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_refused(status, HW_ERR_IO, "too large");
    end(&self);
    go(HW_OUTPUT_RESUME, &run, run.samples, FINISH);
    check_all(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_is_kept_whatever_the_length),
        cmocka_unit_test(a_line_may_be_wider_than_any_buffer),
        cmocka_unit_test(positions_are_a_coordinate_or_the_distance),
        cmocka_unit_test(stops_and_kills_lose_nothing),
        cmocka_unit_test(a_resumed_run_may_end_later_and_add_move_or_drop_lines),
        cmocka_unit_test(a_log_that_cannot_grow_fails_the_run_and_can_be_resumed),
    };
    return run_on_ranks("lines", tests, sizeof tests / sizeof *tests);
}

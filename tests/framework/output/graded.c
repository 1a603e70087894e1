/* Graded axes, text attributes and derived fields. */
#include "../support.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { COLUMNS = 37, ROWS = 5, CELLS = COLUMNS * ROWS };

static const hw_grid_desc plate = {
    .size = sizeof plate, .dimensions = 2, .cells = {COLUMNS, ROWS}, .origin = {-1, 2}, .extent = {3.7, 1}};
static const double y_faces[ROWS + 1] = {2, 2.001, 2.01, 2.1, 2.5, 3};

static const char *path_with(const char *ending)
{
    static char path[64];
    snprintf(path, sizeof path, "graded_on_%d.h5%s", world_size(), ending);
    return path;
}

typedef struct {
    hw_grid *grid;
    hw_field *u, *flux;
    hw_output *output;
} job;

enum { NO_FLUX, DERIVED_FLUX, STATE_FLUX };

static job start(int64_t flags, const double *faces, int flux)
{
    job made;
    const hw_output_desc desc = {
        .size = sizeof desc, .path = path_with(""), .flags = flags, .identity = "job = graded", .faces = {NULL, faces}};
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &plate, NULL, &made.grid));
    assert_ok(hw_field_create(made.grid, "u", HW_F64, 1, &made.u));
    assert_ok(hw_field_create(made.grid, "flux", HW_F32, 0, &made.flux));
    assert_ok(hw_output_create(MPI_COMM_WORLD, &desc, &made.output));
    if (flux)
        assert_ok((flux == STATE_FLUX ? hw_output_add_field : hw_output_add_derived_field)(made.output, made.flux));
    assert_ok(hw_output_add_field(made.output, made.u));
    return made;
}

static void stop(job *self)
{
    hw_output_destroy(self->output);
    hw_field_destroy(self->flux);
    hw_field_destroy(self->u);
    hw_grid_destroy(self->grid);
    MPI_Barrier(MPI_COMM_WORLD);
}

static double with_holes(void *value, const hw_index cell[3])
{
    return cell[0] % 7 == 3 ? NAN : *(double *)value;
}

static void write_frame(const job *self, double time)
{
    hw_field_fill(self->u, with_holes, &time);
    hw_field_fill(self->flux, with_holes, &(double){10 + time});
    assert_ok(hw_output_write_frame(self->output, time, NULL));
}

static job resume(int flux, hw_index expected)
{
    job self = start(HW_OUTPUT_RESUME, y_faces, flux);
    hw_index frames;
    assert_ok(hw_output_restore(self.output, &frames));
    assert_int_equal(frames, expected);
    assert_ok(hw_output_begin(self.output, 4));
    return self;
}

static void faces_come_back_from_graded_and_uniform_outputs(void **state)
{
    (void)state;
    for (int graded = 0; graded < 2; graded++) {
        job self = start(HW_OUTPUT_REPLACE, graded ? y_faces : NULL, NO_FLUX);
        assert_ok(hw_output_begin(self.output, 1));
        write_frame(&self, 0);
        assert_ok(hw_output_finish(self.output));
        hw_reader *reader;
        double faces[COLUMNS + 1];
        assert_ok(hw_reader_open(path_with(""), &reader));
        assert_int_equal(reader->array_count, graded ? 6 : 4);
        for (int axis = 0; axis < 2; axis++) {
            const hw_array *centres = hw_reader_find(reader, "u")->coordinates[2 - axis];
            assert_true(graded ? centres->faces->role == HW_ARRAY_FACES : !centres->faces);
            assert_ok(hw_reader_faces(reader, axis, faces));
            for (hw_index at = 0; at <= plate.cells[axis]; at++)
                assert_true(fabs(faces[at] - (graded && axis ? y_faces[at] : hw_cell_face(&plate, axis, at))) < 1e-15);
            for (hw_index at = 0; at < plate.cells[axis]; at++)
                assert_true(fabs(hw_array_value(centres, at) - (faces[at] + faces[at + 1]) / 2) < 1e-15);
        }
        assert_refused(hw_reader_faces(reader, 2, faces), HW_ERR_ARGUMENT, "no z axis");
        hw_reader_close(reader);
        stop(&self);
    }
}

static void faces_that_do_not_rise_are_refused(void **state)
{
    (void)state;
    hw_output *output;
    hw_output_desc desc = {.size = sizeof desc, .path = "never.h5", .dimensions = 1, .cells = {2}};
    const double wrong[][3] = {{0, 1, 1}, {0, NAN, 2}, {-INFINITY, 0, 1}, {2, 1, 0}};
    for (int which = 0; which < 4; which++) {
        desc.faces[0] = wrong[which];
        assert_refused(hw_output_create(MPI_COMM_WORLD, &desc, &output), HW_ERR_ARGUMENT, "3 finite, rising");
    }
}

static void texts_come_back_from_frames_and_checkpoints(void **state)
{
    (void)state;
    job self = start(HW_OUTPUT_REPLACE, y_faces, DERIVED_FLUX);
    assert_refused(hw_output_add_series(self.output, "y_faces"), HW_ERR_ARGUMENT, "taken");
    assert_refused(hw_output_add_text(self.output, "z", "units", "m"), HW_ERR_ARGUMENT, "no /z");
    assert_refused(hw_output_add_text(self.output, "x", "CLASS", "m"), HW_ERR_ARGUMENT, "CLASS");
    assert_ok(hw_output_add_text(self.output, "u", "units", "K"));
    const char *const names[] = {"/u", "y", "time", "flux"};
    for (int which = 0; which < 4; which++) assert_ok(hw_output_add_text(self.output, names[which], "units", "°C"));
    assert_ok(hw_output_begin(self.output, 2));
    assert_ok(hw_output_checkpoint(self.output));
    for (int in_part = 0; in_part < 2; in_part++) {
        hw_reader *reader;
        assert_ok(hw_reader_open(path_with(in_part ? ".part" : ".checkpoint"), &reader));
        assert_int_equal(hw_reader_find(reader, "flux") != NULL, in_part);
        assert_null(hw_array_attribute(hw_reader_find(reader, "x"), "units"));
        for (int which = 0; which < 3 + in_part; which++) {
            char *units = hw_array_attribute(hw_reader_find(reader, names[which]), "units");
            assert_string_equal(units, "°C");
            free(units);
        }
        hw_reader_close(reader);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    stop(&self);
}

static void write_two_frames(int flux, bool checkpoint)
{
    job self = start(HW_OUTPUT_REPLACE, y_faces, flux);
    assert_ok(hw_output_begin(self.output, 4));
    for (int frame = 0; frame < 2; frame++) write_frame(&self, frame);
    if (checkpoint) assert_ok(hw_output_checkpoint(self.output));
    stop(&self);
}

static void assert_flux(const hw_array *flux, hw_index first_known)
{
    double values[4 * CELLS];
    assert_ok(hw_array_read(flux, NULL, HW_F64, values));
    for (hw_index frame = 0; frame < 4; frame++)
        for (hw_index cell = 0; cell < CELLS; cell++) {
            const double value = values[frame * CELLS + cell];
            assert_true(frame < first_known || cell % COLUMNS % 7 == 3 ? isnan(value) : value == 10 + (double)frame);
        }
}

static void a_resumed_run_may_add_or_drop_a_derived_field(void **state)
{
    (void)state;
    for (int choice = 0; choice < 8; choice++) {
        const int before = choice & 1, after = choice >> 1 & 1;
        write_two_frames(before, choice & 4);
        job self = resume(after, 2);
        uint64_t restored, written;
        assert_ok(hw_field_checksum(self.u, &restored));
        hw_field_fill(self.u, with_holes, &(double){1});
        assert_ok(hw_field_checksum(self.u, &written));
        assert_int_equal(restored, written);
        write_frame(&self, 2);
        stop(&self);
        self = resume(after, 3);
        write_frame(&self, 3);
        assert_ok(hw_output_finish(self.output));
        hw_reader *reader;
        assert_ok(hw_reader_open(path_with(""), &reader));
        if (after)
            assert_flux(hw_reader_find(reader, "flux"), before ? 0 : 2);
        else
            assert_null(hw_reader_find(reader, "flux"));
        hw_reader_close(reader);
        stop(&self);
    }
}

static void a_field_cannot_change_between_state_and_derived(void **state)
{
    (void)state;
    for (int flux = DERIVED_FLUX; flux <= STATE_FLUX; flux++) {
        write_two_frames(flux, false);
        job self = start(HW_OUTPUT_RESUME, y_faces, DERIVED_FLUX + STATE_FLUX - flux);
        assert_refused(hw_output_restore(self.output, &(hw_index){0}), HW_ERR_ARGUMENT, "flux");
        stop(&self);
    }
}

static void a_frame_with_a_damaged_derived_field_is_computed_again(void **state)
{
    (void)state;
    write_two_frames(DERIVED_FLUX, false);
    if (world_rank() == 0) {
        static char bytes[1 << 17];
        FILE *file = fopen(path_with(".part"), "r+b");
        const size_t length = fread(bytes, 1, sizeof bytes, file);
        const char *found = memmem(bytes, length, (float[]){11, 11, 11}, 3 * sizeof(float));
        assert_non_null(found);
        fseek(file, found - bytes, SEEK_SET);
        fputc(1, file);
        fclose(file);
    }
    job self = resume(DERIVED_FLUX, 1);
    stop(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faces_come_back_from_graded_and_uniform_outputs),
        cmocka_unit_test(faces_that_do_not_rise_are_refused),
        cmocka_unit_test(texts_come_back_from_frames_and_checkpoints),
        cmocka_unit_test(a_resumed_run_may_add_or_drop_a_derived_field),
        cmocka_unit_test(a_field_cannot_change_between_state_and_derived),
        cmocka_unit_test(a_frame_with_a_damaged_derived_field_is_computed_again),
    };
    return run_on_ranks("graded", tests, sizeof tests / sizeof *tests);
}

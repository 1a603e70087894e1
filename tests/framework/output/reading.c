/* Fields of every type through outputs, restarts and maps, and the reader. */
#include "../field/cells.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const hw_grid_desc slab_grid = {
    .size = sizeof slab_grid, .dimensions = 3, .cells = {37, 5, 3}, .origin = {-1, 2}, .extent = {3.7, 1, 6}};

static const char *path_with(const char *ending)
{
    static char path[64];
    snprintf(path, sizeof path, "reading_on_%d.h5%s", world_size(), ending);
    return path;
}

static hw_output *create(hw_output_desc desc, hw_field *field)
{
    desc.size = sizeof desc;
    desc.path = path_with("");
    desc.identity = "job = reading";
    hw_output *output;
    assert_ok(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    assert_ok(hw_output_add_field(output, field));
    return output;
}

static hw_grid *create_grid(bool transposed)
{
    hw_grid *grid;
    assert_ok(transposed ? hw_grid_create_transposed(MPI_COMM_WORLD, &slab_grid, 3, (int[]){2, 0, 1}, NULL, &grid)
                         : hw_grid_create(MPI_COMM_WORLD, &slab_grid, NULL, &grid));
    return grid;
}

static hw_field *create_field(hw_grid *grid, hw_type type)
{
    hw_field *field;
    assert_ok(hw_field_create(grid, "u", type, 1, &field));
    return field;
}

/* Integers of any size, and reals between 0 and 1, by the cell's number in the file. */
static void make_cell(hw_type type, hw_index number, uint64_t seed, void *cell)
{
    seed = seed * 1000 + (uint64_t)number;
    const uint64_t bits = number == 0 ? INT64_MAX : random_bits(&seed);
    const double real = random_unit(&seed);
    const float single = (float)real;
    memcpy(cell,
           type == HW_F64   ? (const void *)&real
           : type == HW_F32 ? (const void *)&single
                            : &bits,
           hw_type_size(type));
}

/* Fills the field, or else says whether any cell has other bits than filling would give it. */
static bool visit_cells(hw_field *field, bool transposed, uint64_t seed, bool filling)
{
    const hw_type type = hw_field_type(field);
    hw_view view;
    bool wrong = false;
    assert_ok(hw_field_map(field, filling ? HW_WRITE : HW_READ, &view));
    EACH_CELL (at, view.owned) {
        char *cell = (char *)view.data + offset_of(at, view.owned.lo, view.stride) * hw_type_size(type), expected[8];
        const hw_index number = transposed ? at[1] + 37 * (at[2] + 5 * at[0]) : at[0] + 37 * (at[1] + 5 * at[2]);
        make_cell(type, number, seed, filling ? cell : expected);
        wrong |= !filling && memcmp(cell, expected, hw_type_size(type)) != 0;
    }
    hw_field_unmap(field);
    return on_any_rank(wrong);
}

static void assert_slabs_match(const hw_array *u, uint64_t seed)
{
    const hw_index size = hw_type_size((hw_type)u->type);
    for (int trial = 0; trial < 10; trial++) {
        hw_slab slab = {.count = {1}};
        hw_box box;
        for (int axis = 0; axis < 3; axis++) {
            box.lo[axis] = slab.start[3 - axis] = random_between(&seed, 0, slab_grid.cells[axis] - 1);
            box.hi[axis] = random_between(&seed, box.lo[axis] + 1, slab_grid.cells[axis]);
            slab.count[3 - axis] = box.hi[axis] - box.lo[axis];
        }
        char values[37 * 5 * 3 * 8], expected[8], *next = values;
        assert_ok(hw_array_read(u, &slab, u->type, values));
        EACH_CELL (at, box) {
            make_cell((hw_type)u->type, at[0] + 37 * (at[1] + 5 * at[2]), 1, expected);
            assert_memory_equal(next, expected, size);
            next += size;
        }
    }
}

/* A frame, and a checkpoint of other cells. Returns the checksum of those. */
static uint64_t write_stopped_run(hw_type type, bool transposed)
{
    hw_grid *grid = create_grid(transposed);
    hw_field *u = create_field(grid, type);
    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE}, u);
    assert_ok(hw_output_begin(output, 3));
    visit_cells(u, transposed, 1, true);
    assert_ok(hw_output_write_frame(output, 0.25, NULL));
    visit_cells(u, transposed, 2, true);
    assert_ok(hw_output_checkpoint(output));
    uint64_t checksum;
    assert_ok(hw_field_checksum(u, &checksum));
    hw_output_destroy(output);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    return checksum;
}

static void every_type_keeps_its_bits_in_frames_checkpoints_and_maps(void **state)
{
    (void)state;
    for (hw_type type = HW_F64; hw_type_size(type) > 0; type++) {
        const bool transposed = type % 2;
        const uint64_t written = write_stopped_run(type, !transposed);
        hw_grid *grid = create_grid(transposed);
        hw_field *u = create_field(grid, type);
        hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_RESUME}, u);
        hw_index frames;
        uint64_t checksum;
        assert_ok(hw_output_restore(output, &frames));
        assert_false(visit_cells(u, transposed, 2, false));
        assert_ok(hw_field_checksum(u, &checksum));
        assert_int_equal(checksum, written);
        hw_output_destroy(output);

        assert_ok(hw_field_read(u, path_with(".part"), "u"));
        assert_false(visit_cells(u, transposed, 1, false));
        assert_ok(hw_field_checksum(u, &checksum));
        assert_int_not_equal(checksum, written);

        hw_reader *reader;
        assert_ok(hw_reader_open(path_with(".part"), &reader));
        assert_int_equal(hw_reader_find(reader, "/u")->type, type);
        assert_slabs_match(hw_reader_find(reader, "u"), type);
        hw_reader_close(reader);
        hw_field_destroy(u);
        hw_grid_destroy(grid);
    }
}

static double in_last_cell(void *value, const hw_index cell[3])
{
    return cell[0] == 36 && cell[1] == 4 && cell[2] == 2 ? *(double *)value : 1;
}

static void write_map(hw_grid *grid, double last, double origin)
{
    hw_field *u = create_field(grid, HW_F64);
    hw_field_fill(u, in_last_cell, &last);
    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE, .origin = {origin}}, u);
    assert_ok(hw_output_begin(output, 1));
    assert_ok(hw_output_write_frame(output, 0, NULL));
    assert_ok(hw_output_finish(output));
    hw_output_destroy(output);
    hw_field_destroy(u);
}

static void a_map_is_refused_by_a_type_that_cannot_hold_it(void **state)
{
    (void)state;
    static const struct {
        double value;
        hw_type holds, refuses;
        const char *message;
    } cases[] = {{256, HW_U16, HW_U8, "has 256 at index (0, 2, 4, 36), but a field of HW_U8"},
                 {-1, HW_I8, HW_U32, "from 0 to 4294967295"},
                 {0.5, HW_F32, HW_I64, "whole numbers"},
                 {0x1p63, HW_F32, HW_I64, "HW_I64"},
                 {1e39, HW_F64, HW_F32, "HW_F32"},
                 {NAN, HW_F32, HW_I32, "lacks a value"}};
    hw_grid *grid = create_grid(false);
    for (size_t which = 0; which < sizeof cases / sizeof *cases; which++) {
        write_map(grid, cases[which].value, 0);
        hw_field *wide = create_field(grid, cases[which].holds), *narrow = create_field(grid, cases[which].refuses);
        hw_summary summary;
        assert_ok(hw_field_read(wide, path_with(""), "u"));
        assert_ok(hw_field_summarise(wide, &summary));
        assert_true(isnan(cases[which].value) || summary.min == cases[which].value ||
                    summary.max == cases[which].value);
        assert_refused(hw_field_read(narrow, path_with(""), "u"), HW_ERR_ARGUMENT, cases[which].message);
        hw_field_destroy(narrow);
        hw_field_destroy(wide);
    }
    hw_grid_destroy(grid);
}

static void coordinates_are_the_grids_unless_the_descriptor_gives_them(void **state)
{
    (void)state;
    hw_grid *grid = create_grid(false);
    hw_field *u = create_field(grid, HW_F64);
    for (int moved = 0; moved < 2; moved++) {
        hw_grid_desc expected = slab_grid;
        if (moved) expected.origin[0] = 5;
        write_map(grid, 1, moved ? 5 : 0);
        hw_reader *reader;
        assert_ok(hw_reader_open(path_with(""), &reader));
        for (int axis = 0; axis < 3; axis++) {
            const hw_array *centres = hw_reader_find(reader, "u")->coordinates[3 - axis];
            assert_true(centres->role == HW_ARRAY_AXIS && centres->spacing == hw_cell_width(&expected, axis, 0));
            for (hw_index cell = 0; cell < expected.cells[axis]; cell++)
                assert_true(hw_array_value(centres, cell) == hw_cell_centre(&expected, axis, cell));
        }
        hw_reader_close(reader);
        const hw_map_desc map = {.size = sizeof map, .path = path_with(""), .dataset = "u"};
        assert_int_equal(hw_field_read_map(u, &map), moved ? HW_ERR_ARGUMENT : HW_OK);
    }
    hw_field_destroy(u);
    hw_grid_destroy(grid);
}

static void write_values_and_stop(void)
{
    hw_grid *grid = create_grid(false);
    hw_field *u = create_field(grid, HW_I16);
    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE, .run_file = "text"}, u);
    int64_t step = 0;
    hw_sum heat[3] = {0};
    assert_ok(hw_output_add_value(output, &(hw_value){sizeof(hw_value), "step", HW_I64, 1, &step, 0, 0}));
    assert_ok(hw_output_add_value(output, &(hw_value){sizeof(hw_value), "heat", HW_VALUE_SUM, 3, heat, 0, 0}));
    assert_ok(hw_output_begin(output, 5));
    for (step = 1; step <= 3; step++) {
        hw_sum_add(&heat[2], (double[]){1e30, 0.5, -1e30}, 3);
        assert_ok(step < 3 ? hw_output_write_frame(output, (double)step, NULL) : hw_output_checkpoint(output));
    }
    hw_output_destroy(output);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
}

static void the_reader_shows_what_a_stopped_run_holds(void **state)
{
    (void)state;
    if (world_rank() == 0) unlink(path_with(""));
    write_values_and_stop();
    hw_reader *reader;
    assert_refused(hw_reader_open(path_with(""), &reader), HW_ERR_ARGUMENT, "does not exist yet");
    for (int step = 2; step <= 3; step++) {
        assert_ok(hw_reader_open(path_with(step == 2 ? ".part" : ".checkpoint"), &reader));
        assert_int_equal(reader->kind, step == 2 ? HW_FILE_PART : HW_FILE_CHECKPOINT);
        assert_string_equal(reader->run_file, "text");
        assert_int_equal(reader->value_count, 2);
        assert_string_equal(reader->values[1]->name, "heat");
        assert_true(hw_array_value(reader->values[0], 0) == step && hw_array_value(reader->values[1], 2) == 0.5 * step);
        hw_reader_close(reader);
    }
    assert_ok(hw_reader_open(path_with(".part"), &reader));
    const hw_array *u = hw_reader_find(reader, "u");
    assert_true(reader->has_checkpoint && reader->frames == 2 && reader->reserved_frames == 5);
    assert_true(u->in_time && u->shape[0] == 2 && u->reserved == 5 && u->coordinates[0] == reader->time);
    double value;
    assert_refused(hw_array_read(u, &(hw_slab){{0, 0, 0, 37}, {1, 1, 1, 1}}, HW_F64, &value), HW_ERR_ARGUMENT,
                   "has 37");
    const hw_array *absent = hw_reader_find(reader, "absent");
    assert_int_equal(hw_array_count(absent, NULL), 0);
    assert_refused(hw_array_read(absent, NULL, HW_F64, &value), HW_ERR_ARGUMENT, "NULL");
    assert_refused(hw_array_summarise(absent, NULL, &(hw_array_summary){0}), HW_ERR_ARGUMENT, "NULL");
    assert_refused(hw_array_read(u, NULL, 0, &value), HW_ERR_ARGUMENT, "type 0");
    hw_reader_close(reader);
}

static void a_reader_keeps_its_values_when_the_file_is_replaced(void **state)
{
    (void)state;
    write_values_and_stop();
    hw_reader *reader;
    assert_ok(hw_reader_open(path_with(".checkpoint"), &reader));
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        char checkpoint[64];
        snprintf(checkpoint, sizeof checkpoint, "%s", path_with(".checkpoint"));
        assert_int_equal(rename(path_with(".part"), checkpoint), 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    assert_true(hw_array_value(reader->values[0], 0) == 3);
    hw_reader_close(reader);
    if (world_rank() == 0) unlink(path_with(".checkpoint"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_keeps_its_bits_in_frames_checkpoints_and_maps),
        cmocka_unit_test(a_map_is_refused_by_a_type_that_cannot_hold_it),
        cmocka_unit_test(coordinates_are_the_grids_unless_the_descriptor_gives_them),
        cmocka_unit_test(the_reader_shows_what_a_stopped_run_holds),
        cmocka_unit_test(a_reader_keeps_its_values_when_the_file_is_replaced),
    };
    return run_on_ranks("reading", tests, sizeof tests / sizeof *tests);
}

/* Output, restarts and stopping through the public interface. Files are read back with plain HDF5. */
#include "../support.h"

#include <fcntl.h>
#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path_with(const char *ending)
{
    static char path[64];
    snprintf(path, sizeof path, "files_on_%d.h5%s", world_size(), ending);
    return path;
}

static hw_output *create(hw_output_desc desc)
{
    desc.size = sizeof desc;
    desc.path = path_with("");
    hw_output *output;
    assert_ok(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    return output;
}

static void finish(hw_output *output)
{
    assert_ok(hw_output_finish(output));
    hw_output_destroy(output);
}

/* The dataset's `count` values, for free(). */
static double *read_back(const char *name, hw_index count)
{
    const hid_t file = H5Fopen(path_with(""), H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    assert_int_equal(H5Sget_simple_extent_npoints(space), count);
    double *values = calloc(count, sizeof *values);
    assert_true(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Sclose(space);
    H5Dclose(dataset);
    H5Fclose(file);
    return values;
}

static void assert_counts_from(const char *name, double first, hw_index count)
{
    double *values = read_back(name, count);
    bool wrong = false;
    for (hw_index cell = 0; cell < count; cell++) wrong |= values[cell] != first + (double)cell;
    free(values);
    assert_false(on_any_rank(wrong));
}

typedef struct {
    hw_index cells[3], first;
    const int *axes; /* of a transposed grid, or NULL */
} numbering;

static double cell_number(void *context, const hw_index index[3])
{
    const numbering *order = context;
    hw_index at[3];
    for (int axis = 0; axis < 3; axis++) at[order->axes ? order->axes[axis] : axis] = index[axis];
    return (double)(order->first + (at[2] * order->cells[1] + at[1]) * order->cells[0] + at[0]);
}

/* Returns the checksum of the last frame. */
static uint64_t write_and_read_frames(hw_grid_desc shape, hw_type type, int dimensions, const int axes[3])
{
    hw_grid *grid;
    hw_field *field;
    shape.size = sizeof shape;
    assert_ok(hw_grid_create_transposed(MPI_COMM_WORLD, &shape, dimensions, axes, NULL, &grid));
    assert_ok(hw_field_create(grid, "v", type, 2, &field));
    numbering order = {.axes = axes};
    for (int axis = 0; axis < 3; axis++) order.cells[axes[axis]] = hw_grid_describe(grid)->cells[axis];
    const hw_index cells = order.cells[0] * order.cells[1] * order.cells[2];

    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE});
    assert_ok(hw_output_add_field(output, field));
    assert_ok(hw_output_add_series(output, "group/series"));
    assert_ok(hw_output_begin(output, 2));
    for (int frame = 0; frame < 2; frame++) {
        order.first = frame * cells;
        hw_field_fill(field, cell_number, &order);
        assert_ok(hw_output_write_frame(output, frame, &(double){7 + frame}));
    }
    finish(output);
    assert_counts_from("v", 0, 2 * cells);
    assert_counts_from("group/series", 7, 2);
    assert_counts_from("x", 0.5, order.cells[0]);

    uint64_t written, changed, read;
    assert_ok(hw_field_checksum(field, &written));
    order.first = 0;
    hw_field_fill(field, cell_number, &order);
    assert_ok(hw_field_checksum(field, &changed));
    assert_ok(hw_field_read(field, path_with(""), "/v"));
    assert_ok(hw_field_checksum(field, &read));
    assert_true(written == read && written != changed);
    hw_field_destroy(field);
    hw_grid_destroy(grid);
    return written;
}

static void frames_of_any_shape_put_every_cell_in_its_place(void **state)
{
    (void)state;
    /* Fewer cells than ranks; then a row, a plane and a volume that each exceed the writer's buffer. */
    const hw_grid_desc shapes[] = {{0, 1, .cells = {3}},           {0, 3, .cells = {1, 7, 1}},
                                   {0, 2, .cells = {70001, 2}},    {0, 3, .cells = {211, 173, 3}},
                                   {0, 3, .cells = {37, 23, 101}}, {0, 2, .cells = {37, 23}}};
    for (size_t which = 0; which < sizeof shapes / sizeof *shapes; which++)
        write_and_read_frames(shapes[which], which % 2 ? HW_F32 : HW_F64, (int)shapes[which].dimensions,
                              (int[]){0, 1, 2});
}

static void transposed_grids_keep_the_original_axes_in_files(void **state)
{
    (void)state;
    const struct {
        hw_grid_desc shape;
        int dimensions, axes[3];
    } cases[] = {{{0, 3, .cells = {1, 1, 70001}}, 1, {2, 0, 1}}, {{0, 2, .cells = {3, 20011}}, 2, {1, 0, 2}},
                 {{0, 3, .cells = {2, 173, 211}}, 3, {1, 2, 0}}, {{0, 3, .cells = {211, 3, 173}}, 3, {0, 2, 1}},
                 {{0, 3, .cells = {37, 1, 23}}, 2, {2, 0, 1}},   {{0, 3, .cells = {41, 2, 3}}, 3, {2, 1, 0}}};
    for (size_t which = 0; which < sizeof cases / sizeof *cases; which++) {
        const hw_grid_desc shape = cases[which].shape;
        const hw_type type = which % 3 == 1 ? HW_F32 : HW_F64;
        const uint64_t plain = write_and_read_frames(shape, type, (int)shape.dimensions, (int[]){0, 1, 2});
        assert_true(write_and_read_frames(shape, type, cases[which].dimensions, cases[which].axes) == plain);
    }
}

/* As on a node's own disk, the last rank finds no file under the output's name, and then an exact copy. */
static void a_rank_that_cannot_see_the_file_is_named(void **state)
{
    (void)state;
    const bool moves = world_rank() > 0 && world_rank() == world_size() - 1;
    for (int decoy = 0; decoy < 2 && world_size() > 1; decoy++) {
        hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE});
        assert_ok(hw_output_add_dataset(output, &(hw_dataset){sizeof(hw_dataset), "row", HW_F64, 0, 1, {9}}));
        char elsewhere[96];
        snprintf(elsewhere, sizeof elsewhere, "elsewhere/%s", path_with(".part"));
        if (moves) {
            mkdir("elsewhere", 0777);
            if (!decoy) unlink(elsewhere);
            assert_int_equal(chdir("elsewhere"), 0);
        }
        assert_refused(hw_output_begin(output, 0), HW_ERR_IO, "does not see the file that rank 0 has made");
        if (moves) {
            assert_int_equal(chdir(".."), 0);
            assert_int_equal(rename(path_with(".part"), elsewhere), 0);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        hw_output_destroy(output);
    }
}

typedef struct {
    uint64_t seed;
    const hw_index *shape;
    const int64_t *table;
    hw_piece pieces[64];
    hw_index count;
} dealer;

/* Cut a box at random into pieces for random ranks. All ranks draw the same numbers. */
static void deal(dealer *self, hw_box box, int depth)
{
    const hw_index row = self->shape[0], plane = row * self->shape[1];
    if (depth == 0) {
        if (random_between(&self->seed, 0, world_size() - 1) == world_rank())
            self->pieces[self->count++] =
                (hw_piece){box, self->table + box.lo[2] * plane + box.lo[1] * row + box.lo[0], {1, row, plane}};
        return;
    }
    const hw_index axis = random_between(&self->seed, 0, self->shape[2] > 1 ? 2 : 1);
    hw_box other = box;
    box.hi[axis] = other.lo[axis] = random_between(&self->seed, box.lo[axis], box.hi[axis]);
    deal(self, other, depth - 1);
    deal(self, box, depth - 1);
}

static hw_output *create_table(int64_t flags, const hw_index shape[3])
{
    hw_output *output = create((hw_output_desc){.flags = flags, .identity = "job = table"});
    assert_ok(hw_output_add_dataset(
        output, &(hw_dataset){sizeof(hw_dataset), "table", HW_I64, 1, 3, {shape[0], shape[1], shape[2]}}));
    assert_ok(hw_output_add_dataset(output, &(hw_dataset){sizeof(hw_dataset), "scalar", .type = HW_F64}));
    hw_index frames;
    assert_ok(hw_output_restore(output, &frames));
    assert_ok(hw_output_begin(output, 0));
    return output;
}

/* The last shape has more rows than one call of MPI-IO, or one window of the checksums, takes. Resuming verifies the
 * checksums, and copies the table. */
static void random_pieces_from_any_rank_fill_a_dataset(void **state)
{
    (void)state;
    static const hw_index shapes[][3] = {{301, 257, 1}, {37, 23, 11}, {5, 43, 29}, {33, 211, 173}};
    static int64_t table[33 * 211 * 173];
    for (size_t cell = 0; cell < sizeof table / sizeof *table; cell++) table[cell] = (int64_t)cell + 1;
    for (int round = 0; round < 8; round++) {
        const hw_index *shape = shapes[round / 2];
        dealer dealt = {.seed = round + 1, shape, table};
        deal(&dealt, (hw_box){{0}, {shape[0], shape[1], shape[2]}}, round == 6 ? 1 : 6);
        hw_output *output = create_table(HW_OUTPUT_REPLACE, shape);
        const hw_index early = round % 2 ? dealt.count / 2 : dealt.count; /* so that a call's pieces leave holes */
        assert_ok(hw_output_write(output, "table", dealt.pieces, early));
        assert_ok(hw_output_write(output, "table", dealt.pieces + early, dealt.count - early));
        const hw_piece scalar = {{{0}, {1, 1, 1}}, &(double){2.5}, {0}};
        assert_ok(hw_output_write(output, "scalar", &scalar, world_rank() == world_size() - 1));
        finish(output);
        finish(create_table(HW_OUTPUT_RESUME, shape));
        assert_counts_from("table", 1, shape[0] * shape[1] * shape[2]);
        assert_counts_from("scalar", 2.5, 1);
    }
}

static void finishing_early_leaves_only_real_frames(void **state)
{
    (void)state;
    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE});
    assert_ok(hw_output_add_series(output, "estimate"));
    assert_ok(hw_output_begin(output, 1000));
    for (int frame = 0; frame < 3; frame++) assert_ok(hw_output_write_frame(output, frame, &(double){4 + frame}));
    finish(output);
    assert_counts_from("time", 0, 3);
    assert_counts_from("estimate", 4, 3);
}

/* One sitting of a job without fields or frames, which writes one value a step. Returns where it started. */
static int64_t write_values(int64_t flags, int64_t until, bool finishing)
{
    int64_t next = 0;
    hw_output *output =
        create((hw_output_desc){.flags = flags, .identity = "job = count", .state = &next, .state_bytes = sizeof next});
    assert_ok(hw_output_add_dataset(output, &(hw_dataset){sizeof(hw_dataset), "values", HW_I32, 0, 1, {9}}));
    hw_index frames;
    assert_ok(hw_output_restore(output, &frames));
    assert_int_equal(frames, flags == HW_OUTPUT_RESUME ? 0 : -1);
    assert_ok(hw_output_begin(output, 0));
    const int64_t first = next;
    for (; next < until; next++) {
        const hw_piece piece = {{{next}, {next + 1, 1, 1}}, &(int32_t){(int32_t)next + 1}, {0}};
        assert_ok(hw_output_write(output, "values", &piece, world_rank() == next % world_size()));
    }
    assert_ok(finishing ? hw_output_finish(output) : hw_output_checkpoint(output));
    hw_output_destroy(output);
    return first;
}

static void datasets_and_state_survive_a_stop_and_an_extension(void **state)
{
    (void)state;
    assert_int_equal(write_values(HW_OUTPUT_REPLACE, 4, false), 0);
    assert_int_equal(write_values(HW_OUTPUT_RESUME, 7, true), 4);
    assert_int_equal(write_values(HW_OUTPUT_RESUME, 9, true), 7);
    assert_counts_from("values", 1, 9);

    hw_index frames;
    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_RESUME, .identity = "job = other"});
    assert_refused(hw_output_restore(output, &frames), HW_ERR_ARGUMENT, "job differs");
    assert_refused(hw_output_begin(output, 0), HW_ERR_STATE, "hw_output_restore");
    hw_output_destroy(output);
}

typedef struct {
    int32_t steps[3];
    double time;
    hw_sum heat[2];
} solver_state;

static const hw_output_desc with_values = {.flags = HW_OUTPUT_RESUME, .identity = "job = values"};

static void add_value(hw_output *output, hw_value value)
{
    value.size = sizeof value;
    assert_ok(hw_output_add_value(output, &value));
}

/* In another order than the struct's. */
static hw_output *create_with_names(solver_state *saved, int64_t flags)
{
    hw_output *output = create(with_values);
    add_value(output, (hw_value){0, "heat", HW_VALUE_SUM, 2, saved->heat, flags, offsetof(solver_state, heat)});
    add_value(output, (hw_value){0, "time", HW_F64, 0, &saved->time, flags, offsetof(solver_state, time)});
    add_value(output, (hw_value){0, "steps", HW_I32, 3, saved->steps, flags, offsetof(solver_state, steps)});
    return output;
}

static void advance_state(solver_state *saved)
{
    saved->steps[2]++;
    saved->time += 0.5;
    hw_sum_add(&saved->heat[1], (double[]){1e300, 1, -1e300}, 3);
}

/* Leaves two frames and a checkpoint, after 1, 2 and 3 steps. */
static void write_three_points(hw_output *output, solver_state *saved)
{
    if (world_rank() == 0)
        for (int which = 0; which < 3; which++) unlink(path_with((const char *[]){"", ".part", ".checkpoint"}[which]));
    hw_index frames;
    assert_ok(hw_output_restore(output, &frames));
    assert_ok(hw_output_begin(output, 4));
    for (int point = 0; point < 3; point++) {
        advance_state(saved);
        assert_ok(point < 2 ? hw_output_write_frame(output, saved->time, NULL) : hw_output_checkpoint(output));
    }
    hw_output_destroy(output);
}

static void assert_resumes_at(hw_output *output, const solver_state *saved, int steps)
{
    hw_index frames;
    assert_ok(hw_output_restore(output, &frames));
    assert_int_equal(frames, 2);
    assert_int_equal(saved->steps[2], steps);
    assert_true(saved->time == 0.5 * steps && hw_sum_value(&saved->heat[1]) == steps);
    hw_sum heat[2] = {0};
    assert_ok(hw_error_agree(MPI_COMM_WORLD, world_rank() ? HW_OK : hw_output_restored_value(output, "heat", 0, heat)));
    assert_false(on_any_rank(world_rank() == 0 && hw_sum_value(&heat[1]) != 1));
    assert_ok(hw_output_begin(output, 4));
    hw_output_destroy(output);
}

/* Each resume converts the frames and leaves the checkpoint as it was, which must still belong to them. */
static void a_raw_state_resumes_as_named_values_and_gains_one(void **state)
{
    (void)state;
    solver_state saved = {0};
    hw_output_desc raw = with_values;
    raw.state = &saved;
    raw.state_bytes = sizeof saved;
    write_three_points(create(raw), &saved);
    for (int attempt = 0; attempt < 4; attempt++) {
        if (attempt == 3 && world_rank() == 0) unlink(path_with(".checkpoint"));
        saved = (solver_state){0};
        float added = attempt < 2 ? 7 : 9;
        hw_output *output = create_with_names(&saved, HW_VALUE_WAS_RAW);
        if (attempt > 0) add_value(output, (hw_value){0, "added", HW_F32, 1, &added, HW_VALUE_OPTIONAL, 0});
        assert_resumes_at(output, &saved, attempt < 3 ? 3 : 2);
        assert_true(added == (attempt == 2 ? 9 : 7));
    }
}

static void assert_value_refused(hw_value value, const char *message)
{
    hw_index frames;
    hw_output *output = create(with_values);
    add_value(output, value);
    assert_refused(hw_output_restore(output, &frames), HW_ERR_ARGUMENT, message);
    hw_output_destroy(output);
}

static void values_of_another_name_type_or_count_are_refused(void **state)
{
    (void)state;
    solver_state saved = {0};
    hw_output *output = create_with_names(&saved, 0);
    hw_value wrong = {sizeof wrong, "time", HW_F64, 1, &saved.time, 0, 0};
    assert_refused(hw_output_add_value(output, &wrong), HW_ERR_ARGUMENT, "already");
    wrong = (hw_value){sizeof wrong, "huge", HW_F64, INT64_MAX, &saved.time, 0, 0};
    assert_refused(hw_output_add_value(output, &wrong), HW_ERR_ARGUMENT, "1 GiB");
    write_three_points(output, &saved);
    assert_value_refused((hw_value){0, "time", HW_I64, 1, &saved, HW_VALUE_OPTIONAL, 0}, "is 1 x float64");
    assert_value_refused((hw_value){0, "steps", HW_I32, 4, &saved, 0, 0}, "is 3 x int32, and this run's is 4 x");
    assert_value_refused((hw_value){0, "step", HW_I32, 3, &saved, HW_VALUE_WAS_RAW, 0}, "no value step");
    saved = (solver_state){0};
    assert_resumes_at(create_with_names(&saved, 0), &saved, 3);

    hw_output_desc raw = with_values;
    raw.state = &saved;
    raw.state_bytes = 16;
    write_three_points(create(raw), &saved);
    assert_value_refused((hw_value){0, "time", HW_F64, 1, &saved, HW_VALUE_WAS_RAW, 16}, "raw state has 16 bytes");
}

static void a_value_that_differs_between_ranks_is_not_saved(void **state)
{
    (void)state;
    solver_state saved = {0};
    write_three_points(create_with_names(&saved, 0), &saved);
    hw_index frames;
    hw_output *output = create_with_names(&saved, 0);
    assert_ok(hw_output_restore(output, &frames));
    assert_ok(hw_output_begin(output, 4));
    if (world_size() > 1) {
        hw_sum_add(&saved.heat[0], &(double){world_rank() == 1}, 1);
        assert_refused(hw_output_checkpoint(output), HW_ERR_ARGUMENT, "heat differs");
        saved.steps[1] = world_rank() == world_size() - 1;
        saved.heat[0] = (hw_sum){0};
        assert_refused(hw_output_write_frame(output, 9, NULL), HW_ERR_ARGUMENT, "steps differs");
    }
    hw_output_destroy(output);
    assert_resumes_at(create_with_names(&saved, 0), &saved, 3);
}

/* `chosen` holds the fields' numbers, as digits. */
static hw_output *create_with_fields(hw_field *const *fields, const char *chosen)
{
    hw_output *output = create(with_values);
    for (; *chosen; chosen++) assert_ok(hw_output_add_field(output, fields[*chosen - '0']));
    return output;
}

static void other_fields_are_refused_by_name_and_harm_nothing(void **state)
{
    (void)state;
    hw_grid *grid;
    hw_field *fields[4];
    const hw_grid_desc shape = {.size = sizeof shape, .dimensions = 2, .cells = {10, 10}};
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &shape, NULL, &grid));
    for (int which = 0; which < 4; which++) {
        const char *name = (const char *[]){"u", "v", "w", "v"}[which];
        assert_ok(hw_field_create(grid, name, which == 3 ? HW_F32 : HW_F64, 0, &fields[which]));
    }
    const char *const refusals[][2] = {{"0", "has a field v"},
                                       {"012", "/w is missing"},
                                       {"02", "/w is missing"},
                                       {"03", "/v is missing, or has another type"}};
    write_three_points(create_with_fields(fields, "01"), &(solver_state){0});
    for (int has_checkpoint = 1; has_checkpoint >= 0; has_checkpoint--) {
        hw_index frames;
        if (!has_checkpoint && world_rank() == 0) unlink(path_with(".checkpoint"));
        for (int which = 0; which < 4; which++) {
            hw_output *output = create_with_fields(fields, refusals[which][0]);
            assert_refused(hw_output_restore(output, &frames), HW_ERR_ARGUMENT, refusals[which][1]);
            hw_output_destroy(output);
        }
        hw_output *output = create_with_fields(fields, "10");
        assert_ok(hw_output_restore(output, &frames));
        assert_int_equal(frames, 2);
        hw_output_destroy(output);
    }
    for (int which = 0; which < 4; which++) hw_field_destroy(fields[which]);
    hw_grid_destroy(grid);
}

enum { SHEET_ROWS = 5, SHEET_COLUMNS = 5003, SHEET_CELLS = SHEET_ROWS * SHEET_COLUMNS };

/* A row that two ranks share, so that it is read back for its checksum, or else one piece. */
static void write_sheet_row(hw_output *output, hw_index row, int32_t first, bool shared)
{
    static int32_t values[SHEET_COLUMNS];
    for (int cell = 0; cell < SHEET_COLUMNS; cell++) values[cell] = first + (int32_t)row * SHEET_COLUMNS + cell;
    const hw_index middle = shared ? 1001 : SHEET_COLUMNS;
    const hw_piece left = {{{0, row}, {middle, row + 1, 1}}, values, {0}};
    const hw_piece right = {{{middle, row}, {SHEET_COLUMNS, row + 1, 1}}, values + middle, {0}};
    assert_ok(hw_output_write(output, "sheet", &left, world_rank() == world_size() - 1));
    assert_ok(hw_output_write(output, "sheet", &right, world_rank() == 0));
}

static hw_status open_sheet(int64_t flags, hw_output **output)
{
    hw_index frames;
    *output = create((hw_output_desc){.flags = flags, .identity = "job = sheet"});
    const hw_dataset sheet = {sizeof sheet, "sheet", HW_I32, 0, 2, {SHEET_COLUMNS, SHEET_ROWS}};
    assert_ok(hw_output_add_dataset(*output, &sheet));
    const hw_status status = hw_output_restore(*output, &frames);
    if (status == HW_OK) return hw_output_begin(*output, 0);
    hw_output_destroy(*output);
    return status;
}

static void flip_a_bit(const char *ending, const char *name, hw_index byte)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        const hid_t file = H5Fopen(path_with(ending), H5F_ACC_RDONLY, H5P_DEFAULT);
        const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
        const off_t place = (off_t)H5Dget_offset(dataset) + byte;
        H5Dclose(dataset);
        H5Fclose(file);
        const int descriptor = open(path_with(ending), O_RDWR);
        char value = 0;
        assert_int_equal(pread(descriptor, &value, 1, place), 1);
        assert_int_equal(pwrite(descriptor, &(char){(char)(value ^ 4)}, 1, place), 1);
        close(descriptor);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void damage_to_a_dataset_is_refused_or_undone(void **state)
{
    (void)state;
    hw_output *output;
    assert_ok(open_sheet(HW_OUTPUT_REPLACE, &output));
    for (int row = 0; row < 2; row++) write_sheet_row(output, row, 0, row);
    assert_ok(hw_output_checkpoint(output));
    hw_output_destroy(output);
    for (int row = 0; row < 2; row++) {
        flip_a_bit(".part", "sheet", 4 * (row + 1) * SHEET_COLUMNS - 1);
        assert_refused(open_sheet(HW_OUTPUT_RESUME, &output), HW_ERR_IO, "checksum of /sheet");
        flip_a_bit(".part", "sheet", 4 * (row + 1) * SHEET_COLUMNS - 1);
    }
    flip_a_bit(".part", "sheet", 4 * SHEET_CELLS - 1); /* where nothing was written */
    assert_ok(open_sheet(HW_OUTPUT_RESUME, &output));
    finish(output);
    double *values = read_back("sheet", SHEET_CELLS);
    for (int cell = 0; cell < SHEET_CELLS; cell++) assert_int_equal(values[cell], cell < 2 * SHEET_COLUMNS ? cell : 0);
    free(values);
    flip_a_bit("", "sheet", 0);
    assert_refused(open_sheet(HW_OUTPUT_RESUME, &output), HW_ERR_IO, "checksum of /sheet");
}

static void writes_after_a_checkpoint_are_not_taken_for_damage(void **state)
{
    (void)state;
    hw_output *output;
    assert_ok(open_sheet(HW_OUTPUT_REPLACE, &output));
    for (int row = 0; row < 3; row++) write_sheet_row(output, row, row == 0 ? 0 : 77, row == 2);
    assert_ok(hw_output_checkpoint(output));
    for (int row = 1; row < 4; row++) write_sheet_row(output, row, 0, row == 1);
    hw_output_destroy(output);

    assert_ok(open_sheet(HW_OUTPUT_RESUME, &output));
    assert_ok(hw_output_checkpoint(output));
    hw_output_destroy(output);
    flip_a_bit(".part", "sheet", 4 * SHEET_COLUMNS);
    assert_refused(open_sheet(HW_OUTPUT_RESUME, &output), HW_ERR_IO, "checksum of /sheet");
    flip_a_bit(".part", "sheet", 4 * SHEET_COLUMNS);
    assert_ok(open_sheet(HW_OUTPUT_RESUME, &output));
    for (int row = 3; row < SHEET_ROWS; row++) write_sheet_row(output, row, 0, false);
    finish(output);
    assert_counts_from("sheet", 0, SHEET_CELLS);
}

static void a_checkpoint_is_refused_with_an_older_copy_of_its_datasets(void **state)
{
    (void)state;
    hw_output *output;
    char older[64];
    snprintf(older, sizeof older, "%s", path_with(".older"));
    assert_ok(open_sheet(HW_OUTPUT_REPLACE, &output));
    for (int row = 0; row < 2; row++) {
        write_sheet_row(output, row, 0, false);
        assert_ok(hw_output_checkpoint(output));
        hw_output_destroy(output);
        /* A resume leaves a file with a second name as it is. */
        if (world_rank() == 0)
            assert_int_equal(row ? rename(older, path_with(".part")) : link(path_with(".part"), older), 0);
        if (row == 0) assert_ok(open_sheet(HW_OUTPUT_RESUME, &output));
    }
    assert_refused(open_sheet(HW_OUTPUT_RESUME, &output), HW_ERR_IO, "lacks data");
    assert_ok(open_sheet(HW_OUTPUT_REPLACE, &output));
    finish(output);
}

static void misuse_is_refused_on_every_rank_and_harms_no_earlier_output(void **state)
{
    finishing_early_leaves_only_real_frames(state);
    hw_output *output;
    const hw_output_desc plain = {.size = sizeof plain, .path = path_with("")};
    assert_refused(hw_output_create(MPI_COMM_WORLD, &plain, &output), HW_ERR_ARGUMENT,
                   "exists. Replace it with HW_OUTPUT_REPLACE");

    output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE});
    assert_refused(hw_output_add_series(output, "time"), HW_ERR_ARGUMENT, "taken");
    assert_ok(hw_output_add_dataset(output, &(hw_dataset){sizeof(hw_dataset), "row", HW_F64, 0, 1, {3}}));
    assert_refused(hw_output_write_frame(output, 0, NULL), HW_ERR_STATE, "hw_output_begin");
    assert_refused(hw_output_begin(output, INT64_C(1) << 60), HW_ERR_IO, "space");
    assert_ok(hw_output_begin(output, 1));
    const hw_piece outside = {{{2}, {4, 1, 1}}, (double[2]){0}, {0}};
    assert_refused(hw_output_write(output, "row", &outside, world_rank() == world_size() - 1), HW_ERR_ARGUMENT,
                   "[2, 4)");
    assert_refused(hw_output_write(output, "column", NULL, 0), HW_ERR_ARGUMENT, "no dataset column");
    assert_refused(hw_output_checkpoint(output), HW_ERR_STATE, "identity");
    assert_ok(hw_output_write_frame(output, 0, NULL));
    assert_refused(hw_output_write_frame(output, 1, NULL), HW_ERR_STATE, "reserved");
    hw_output_destroy(output);
    assert_counts_from("estimate", 4, 3);
    assert_int_not_equal(access(path_with(".part"), F_OK), 0);
}

static void append_rows(hw_output *output, hw_index first, hw_index end)
{
    for (hw_index row = first; row < end; row++) hw_output_append(output, (double[]){(double)row, (double)row + 7});
}

/* Resumes with the restored rows under a log of `rows`, and returns what rank 0 found of the earlier state. */
static int64_t resume_log(hw_output **output, hw_log log, hw_index frames, hw_index filled)
{
    hw_index restored;
    int64_t found = 0;
    *output = create((hw_output_desc){.flags = HW_OUTPUT_RESUME, .identity = "kind = log"});
    assert_ok(hw_output_restore(*output, &restored));
    const hw_log *earlier = hw_output_restored_log(*output);
    assert_false(on_any_rank(world_rank() == 0 && (!earlier || earlier->filled != filled)));
    if (earlier) {
        memcpy(&found, earlier->state, sizeof found);
        log.values = earlier->values;
        log.filled = earlier->filled;
    }
    assert_ok(hw_output_add_log(*output, &log));
    assert_ok(hw_output_begin(*output, frames));
    MPI_Bcast(&found, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    return found;
}

static void a_log_resumes_at_its_restart_point_and_may_change_size(void **state)
{
    (void)state;
    int64_t progress[3] = {1};
    const char *const names[] = {"log/step", "log/value"};
    hw_log log = {.size = sizeof log, .names = names, .columns = 2, .rows = 1500, .state = progress, .state_bytes = 8};
    hw_output *output = create((hw_output_desc){.flags = HW_OUTPUT_REPLACE, .identity = "kind = log"});
    assert_ok(hw_output_add_log(output, &log));
    assert_refused(hw_output_add_log(output, &log), HW_ERR_STATE, "one log");
    assert_ok(hw_output_begin(output, 2));
    append_rows(output, 0, 700);
    assert_ok(hw_output_checkpoint(output));
    progress[0] = 2;
    append_rows(output, 5000, 5600); /* written, but past the restart point */
    hw_output_destroy(output);

    assert_int_equal(resume_log(&output, log, 2, 700), 1);
    append_rows(output, 700, 1500);
    assert_ok(hw_output_write_frame(output, 0, NULL));
    finish(output);
    assert_counts_from("log/value", 7, 1500);

    log.rows = 1600;
    log.state_bytes = sizeof progress;
    progress[0] = 3;
    assert_int_equal(resume_log(&output, log, 2, 1500), 2);
    append_rows(output, 1500, 1601);
    assert_refused(hw_output_write_frame(output, 1, NULL), HW_ERR_STATE, "all 1600 rows");
    hw_output_destroy(output);

    assert_int_equal(resume_log(&output, log, 2, 1500), 3);
    append_rows(output, 1500, 1600);
    assert_ok(hw_output_write_frame(output, 1, NULL));
    finish(output);
    assert_counts_from("log/step", 0, 1600);
}

static void a_signal_to_one_rank_stops_them_all(void **state)
{
    (void)state;
    hw_stop *stop, *second;
    hw_stop_desc desc = {.size = sizeof desc, .checkpoint_seconds = 1e-6};
    assert_ok(hw_stop_create(MPI_COMM_WORLD, &desc, &stop));
    assert_refused(hw_stop_create(MPI_COMM_WORLD, &desc, &second), HW_ERR_STATE, "one hw_stop");
    usleep(100);
    assert_int_equal(hw_stop_poll(stop), HW_CHECKPOINT);
    assert_int_equal(hw_stop_poll(stop), HW_CONTINUE);
    assert_null(hw_stop_reason(stop));
    if (world_rank() == world_size() - 1) raise(SIGUSR1);
    assert_int_equal(hw_stop_poll(stop), HW_STOP);
    assert_string_equal(hw_stop_reason(stop), "SIGUSR1");
    hw_stop_destroy(stop);
}

static void a_signal_blocked_during_start_up_is_not_lost(void **state)
{
    (void)state;
    sigset_t warning;
    sigemptyset(&warning);
    sigaddset(&warning, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &warning, NULL);
    raise(SIGUSR1);
    hw_stop *stop;
    assert_ok(hw_stop_create(MPI_COMM_WORLD, &(hw_stop_desc){.size = sizeof(hw_stop_desc)}, &stop));
    assert_int_equal(hw_stop_poll(stop), HW_STOP);
    hw_stop_destroy(stop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_of_any_shape_put_every_cell_in_its_place),
        cmocka_unit_test(transposed_grids_keep_the_original_axes_in_files),
        cmocka_unit_test(a_rank_that_cannot_see_the_file_is_named),
        cmocka_unit_test(random_pieces_from_any_rank_fill_a_dataset),
        cmocka_unit_test(finishing_early_leaves_only_real_frames),
        cmocka_unit_test(datasets_and_state_survive_a_stop_and_an_extension),
        cmocka_unit_test(a_raw_state_resumes_as_named_values_and_gains_one),
        cmocka_unit_test(values_of_another_name_type_or_count_are_refused),
        cmocka_unit_test(a_value_that_differs_between_ranks_is_not_saved),
        cmocka_unit_test(other_fields_are_refused_by_name_and_harm_nothing),
        cmocka_unit_test(damage_to_a_dataset_is_refused_or_undone),
        cmocka_unit_test(writes_after_a_checkpoint_are_not_taken_for_damage),
        cmocka_unit_test(a_checkpoint_is_refused_with_an_older_copy_of_its_datasets),
        cmocka_unit_test(misuse_is_refused_on_every_rank_and_harms_no_earlier_output),
        cmocka_unit_test(a_log_resumes_at_its_restart_point_and_may_change_size),
        cmocka_unit_test(a_signal_to_one_rank_stops_them_all),
        cmocka_unit_test(a_signal_blocked_during_start_up_is_not_lost),
    };
    return run_on_ranks("output", tests, sizeof tests / sizeof *tests);
}

/* Write a few frames of a field of bytes, and read part of the last one back with its coordinates.
 * Run: mpiexec -n 2 ./read_output. Reading needs no MPI, so any rank can do it, or a program without any. */
#include "example.h"

enum { CELLS = 40, FRAMES = 3, SHOWN = 4 };

static double ramp(void *frame, const hw_index cell[3])
{
    return (double)(*(int *)frame * cell[0] + cell[1]);
}

static void write_frames(const char *path)
{
    hw_grid *grid;
    hw_field *level;
    hw_output *output;
    const hw_grid_desc square = {.size = sizeof square, .dimensions = 2, .cells = {CELLS, CELLS}, .extent = {10, 10}};
    const hw_output_desc desc = {.size = sizeof desc, .path = path, .flags = HW_OUTPUT_REPLACE};
    check(hw_grid_create(MPI_COMM_WORLD, &square, NULL, &grid));
    check(hw_field_create(grid, "level", HW_U8, 0, &level));
    check(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    check(hw_output_add_field(output, level));
    check(hw_output_begin(output, FRAMES));
    for (int frame = 0; frame < FRAMES; frame++) {
        hw_field_fill(level, ramp, &frame);
        check(hw_output_write_frame(output, 0.5 * frame, NULL));
    }
    check(hw_output_finish(output));
    hw_output_destroy(output);
    hw_field_destroy(level);
    hw_grid_destroy(grid);
}

int main(void)
{
    start();
    write_frames("read_output.h5");

    hw_reader *reader;
    check(hw_reader_open("read_output.h5", &reader));
    const hw_array *level = hw_reader_find(reader, "level"); /* (time, y, x); if NULL, reading it fails */
    const hw_slab piece = {.start = {reader->frames - 1, 7, 0}, .count = {1, 1, SHOWN}};
    double values[SHOWN], moment = 0;
    check(hw_array_read(level, &piece, HW_F64, values));
    for (int cell = 0; cell < SHOWN; cell++) moment += hw_array_value(level->coordinates[2], cell) * values[cell];
    hw_reader_close(reader);
    return finish("sum of x times level", moment, 0.125 * 7 + 0.375 * 9 + 0.625 * 11 + 0.875 * 13, 0);
}

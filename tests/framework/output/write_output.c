/* For the Python tests: write_output PATH FRAMES GRADED CELLS...
 *
 * GRADED has the letters of the axes whose faces are the squares. /u numbers its cells, and /g/v.% is its negative. */
#include <halowave.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 99 };

typedef struct {
    const hw_index *cells;
    hw_index frame, sign;
} numbering;

static double cell_number(void *context, const hw_index at[3])
{
    const numbering *order = context;
    hw_index number = order->frame;
    for (int axis = 2; axis >= 0; axis--) number = number * order->cells[axis] + at[axis];
    return (double)(order->sign * number);
}

static hw_status write_frames(const hw_output_desc *desc, hw_field *u, hw_field *v, hw_index frames)
{
    hw_output *output;
    HW_TRY(hw_output_create(MPI_COMM_WORLD, desc, &output));
    HW_TRY(hw_output_add_field(output, u));
    HW_TRY(hw_output_add_derived_field(output, v));
    HW_TRY(hw_output_add_text(output, "u", "units", "°C"));
    HW_TRY(hw_output_begin(output, frames));
    for (hw_index frame = 0; frame < frames; frame++) {
        hw_field_fill(u, cell_number, &(numbering){hw_grid_describe(hw_field_grid(u))->cells, frame, 1});
        hw_field_fill(v, cell_number, &(numbering){hw_grid_describe(hw_field_grid(u))->cells, frame, -1});
        HW_TRY(hw_output_write_frame(output, (double)frame / 2, NULL));
    }
    HW_TRY(hw_output_finish(output));
    hw_output_destroy(output);
    return HW_OK;
}

static hw_status run(int count, char **words)
{
    double squares[MOST_CELLS + 1];
    for (int face = 0; face <= MOST_CELLS; face++) squares[face] = face * face;
    hw_grid_desc shape = {.size = sizeof shape, .dimensions = count - 4};
    hw_output_desc desc = {.size = sizeof desc, .path = words[1], .identity = "job = test"};
    for (int axis = 0; axis < shape.dimensions; axis++) {
        shape.cells[axis] = strtol(words[4 + axis], NULL, 10);
        shape.extent[axis] = squares[shape.cells[axis]];
        if (strchr(words[3], 'x' + axis)) desc.faces[axis] = squares;
    }
    hw_grid *grid;
    hw_field *u, *v;
    HW_TRY(hw_grid_create(MPI_COMM_WORLD, &shape, NULL, &grid));
    HW_TRY(hw_field_create(grid, "u", HW_F64, 0, &u));
    HW_TRY(hw_field_create(grid, "g/v.%", HW_F32, 0, &v));
    const hw_status status = write_frames(&desc, u, v, strtol(words[2], NULL, 10));
    hw_field_destroy(v);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    return status;
}

int main(int count, char **words)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    const hw_status status = run(count, words);
    if (status != HW_OK) fprintf(stderr, "%s\n", hw_error_message());
    MPI_Finalize();
    return status != HW_OK;
}

/* For the Python tests. Each line of the file that is the argument is a map to read:
 *
 *     TYPE TURN GRADED DIMENSIONS NX NY NZ FILE[:DATASET]
 *
 * Line N gives the output N.h5, or else the message N.txt. The grid is that of write_output.c, with its
 * axes rotated by TURN places. */
#include <halowave.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GRADED = 99 };

static hw_status save(hw_field *field, int number)
{
    char path[32];
    snprintf(path, sizeof path, "%d.h5", number);
    hw_output *output;
    const hw_output_desc desc = {.size = sizeof desc, .path = path, .flags = HW_OUTPUT_REPLACE};
    HW_TRY(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    HW_TRY(hw_output_add_field(output, field));
    HW_TRY(hw_output_begin(output, 1));
    HW_TRY(hw_output_write_frame(output, 0, NULL));
    HW_TRY(hw_output_finish(output));
    hw_output_destroy(output);
    return HW_OK;
}

static hw_index take_number(char **line)
{
    return strtol(strsep(line, " "), NULL, 10);
}

static hw_type take_type(char **line)
{
    const char *name = strsep(line, " ");
    return strcmp(name, "f8") == 0 ? HW_F64 : strcmp(name, "i8") == 0 ? HW_I64 : HW_U8;
}

static hw_status read_map(char *line, int number)
{
    double squares[MOST_GRADED + 1];
    for (int face = 0; face <= MOST_GRADED; face++) squares[face] = face * face;
    const hw_type type = take_type(&line);
    const hw_index turn = take_number(&line);
    const char *graded = strsep(&line, " ");
    hw_grid_desc shape = {.size = sizeof shape, .dimensions = take_number(&line)};
    hw_map_desc map = {.size = sizeof map};
    int axes[3];
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = (int)((axis + turn) % shape.dimensions);
        shape.spacing[axis] = (double)(shape.cells[axis] = take_number(&line));
        if (strchr(graded, 'x' + axis)) map.faces[axis] = squares;
    }
    map.path = strsep(&line, ":");
    map.dataset = line;
    hw_grid *grid;
    hw_field *field;
    HW_TRY(hw_grid_create_transposed(MPI_COMM_WORLD, &shape, (int)shape.dimensions, axes, NULL, &grid));
    HW_TRY(hw_field_create(grid, "u", type, 1, &field));
    hw_status status = hw_field_read_map(field, &map);
    if (status == HW_OK) status = save(field, number);
    hw_field_destroy(field);
    hw_grid_destroy(grid);
    return status;
}

int main(int count, char **words)
{
    int provided, rank;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    FILE *list = fopen(words[1], "r");
    char line[256], path[32];
    for (int number = 0; fgets(line, sizeof line, list); number++) {
        line[strcspn(line, "\n")] = '\0';
        if (read_map(line, number) == HW_OK || rank != 0) continue;
        snprintf(path, sizeof path, "%d.txt", number);
        FILE *message = fopen(path, "w");
        fputs(hw_error_message(), message);
        fclose(message);
    }
    fclose(list);
    MPI_Finalize();
    return 0;
}

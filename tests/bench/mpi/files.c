/* Times access to a cube of doubles in the file "cube". Prints "name seconds" per line: the median of some
 * trials, each from opening the file to closing it. Uses standard MPI only. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 5, AXES = 3 };

typedef struct problem {
    const char *name;
    int sizes[AXES]; /* the last is contiguous */
    int cut, ghosts; /* the axis that the ranks share out, and the cells round each rank's part in memory */
    bool independent;
} problem;

static const problem problems[] = {
    {"slowest", {256, 256, 256}, 0, 0, false}, {"fastest", {256, 256, 256}, 2, 0, false},
    {"ghosts", {256, 256, 256}, 0, 1, false},  {"thin", {1024, 1024, 16}, 2, 0, false},
    {"small", {32, 32, 32}, 2, 0, false},      {"independent", {256, 256, 256}, 2, 0, true},
};

typedef struct part {
    int sizes[AXES], starts[AXES], padded[AXES];
    MPI_Datatype in_file, in_memory;
    double *cells;
} part;

static int rank, ranks;

static part part_of(const problem *cube)
{
    part mine;
    for (int axis = 0; axis < AXES; axis++) {
        mine.sizes[axis] = axis == cube->cut ? cube->sizes[axis] / ranks : cube->sizes[axis];
        mine.starts[axis] = axis == cube->cut ? rank * mine.sizes[axis] : 0;
        mine.padded[axis] = mine.sizes[axis] + 2 * cube->ghosts;
    }
    int corner[] = {cube->ghosts, cube->ghosts, cube->ghosts};
    MPI_Type_create_subarray(AXES, cube->sizes, mine.sizes, mine.starts, MPI_ORDER_C, MPI_DOUBLE, &mine.in_file);
    MPI_Type_create_subarray(AXES, mine.padded, mine.sizes, corner, MPI_ORDER_C, MPI_DOUBLE, &mine.in_memory);
    MPI_Type_commit(&mine.in_file);
    MPI_Type_commit(&mine.in_memory);
    mine.cells = calloc((size_t)mine.padded[0] * mine.padded[1] * mine.padded[2], sizeof(double));
    return mine;
}

/* Sets each cell to its index in the file; or requires that it has that value, and clears it. */
static void visit_cells(const problem *cube, const part *mine, bool sets)
{
    for (long z = 0; z < mine->sizes[0]; z++) {
        for (long y = 0; y < mine->sizes[1]; y++) {
            double *row = mine->cells + ((z + cube->ghosts) * mine->padded[1] + y + cube->ghosts) * mine->padded[2];
            long first = ((z + mine->starts[0]) * cube->sizes[1] + y) * cube->sizes[2] + mine->starts[2];
            for (long x = 0; x < mine->sizes[2]; x++) {
                if (!sets && row[cube->ghosts + x] != (double)(first + x)) MPI_Abort(MPI_COMM_WORLD, 1);
                row[cube->ghosts + x] = sets ? (double)(first + x) : -1;
            }
        }
    }
}

static double time_access(const problem *cube, const part *mine, bool writes)
{
    MPI_File file;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_File_open(MPI_COMM_WORLD, "cube", writes ? MPI_MODE_CREATE | MPI_MODE_WRONLY : MPI_MODE_RDONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_set_view(file, 0, MPI_DOUBLE, mine->in_file, "native", MPI_INFO_NULL);
    if (writes)
        (cube->independent ? MPI_File_write_at : MPI_File_write_at_all)(file, 0, mine->cells, 1, mine->in_memory,
                                                                        MPI_STATUS_IGNORE);
    else
        (cube->independent ? MPI_File_read_at : MPI_File_read_at_all)(file, 0, mine->cells, 1, mine->in_memory,
                                                                      MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

static int compare(const void *first, const void *second)
{
    return (*(const double *)first > *(const double *)second) - (*(const double *)first < *(const double *)second);
}

static void report(const char *verb, const problem *cube, double seconds[TRIALS])
{
    qsort(seconds, TRIALS, sizeof *seconds, compare);
    if (rank == 0) printf("%s_%s %.6f\n", verb, cube->name, seconds[TRIALS / 2]);
}

static void measure(const problem *cube)
{
    part mine = part_of(cube);
    double writing[TRIALS], reading[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++) {
        visit_cells(cube, &mine, true);
        writing[trial] = time_access(cube, &mine, true);
        visit_cells(cube, &mine, false);
        reading[trial] = time_access(cube, &mine, false);
        visit_cells(cube, &mine, false);
        if (rank == 0) MPI_File_delete("cube", MPI_INFO_NULL);
    }
    report("write", cube, writing);
    report("read", cube, reading);
    MPI_Type_free(&mine.in_file);
    MPI_Type_free(&mine.in_memory);
    free(mine.cells);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) measure(&problems[i]);
    MPI_Finalize();
    return 0;
}

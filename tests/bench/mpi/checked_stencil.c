/* Usage: checked_stencil messages|puts. A 5-point stencil on two ranks, as a user would write it. Prints the seconds.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1024, ROWS = 1024, STEPS = 100, CELLS = (ROWS + 2) * WIDTH };
enum { LOW_GHOST = 0, FIRST_ROW = WIDTH, LAST_ROW = ROWS * WIDTH, HIGH_GHOST = (ROWS + 1) * WIDTH };

static void update(const double *from, double *to, int first_row, int end_row)
{
    for (int row = first_row * WIDTH; row < end_row * WIDTH; row += WIDTH)
        for (int i = row + 1; i < row + WIDTH - 1; i++)
            to[i] = 0.2 * (from[i] + from[i - 1] + from[i + 1] + from[i - WIDTH] + from[i + WIDTH]);
}

static void update_edges(const double *from, double *to)
{
    update(from, to, 1, 2);
    update(from, to, ROWS, ROWS + 1);
}

static void step_by_messages(double *from, double *to, int peer)
{
    MPI_Request requests[4];
    MPI_Irecv(from + LOW_GHOST, WIDTH, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(from + HIGH_GHOST, WIDTH, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(from + LAST_ROW, WIDTH, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(from + FIRST_ROW, WIDTH, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD, &requests[3]);
    update(from, to, 2, ROWS);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    update_edges(from, to);
}

static void step_by_puts(const double *from, double *to, int peer, MPI_Aint start, MPI_Win window)
{
    MPI_Win_fence(0, window);
    MPI_Put(from + FIRST_ROW, WIDTH, MPI_DOUBLE, peer, start + HIGH_GHOST, WIDTH, MPI_DOUBLE, window);
    MPI_Put(from + LAST_ROW, WIDTH, MPI_DOUBLE, peer, start + LOW_GHOST, WIDTH, MPI_DOUBLE, window);
    update(from, to, 2, ROWS);
    MPI_Win_fence(0, window);
    update_edges(from, to);
}

int main(int argc, char **argv)
{
    static double grids[2 * CELLS];
    int rank;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 2 * CELLS; i++) grids[i] = i % 7;
    if (strcmp(argv[argc - 1], "puts") == 0)
        MPI_Win_create(grids, sizeof grids, sizeof *grids, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    double start = MPI_Wtime();
    for (int step = 0; step < STEPS; step++) {
        int from = step % 2 * CELLS, to = CELLS - from;
        if (window == MPI_WIN_NULL)
            step_by_messages(grids + from, grids + to, 1 - rank);
        else
            step_by_puts(grids + from, grids + to, 1 - rank, from, window);
    }
    if (rank == 0) printf("%f\n", MPI_Wtime() - start);
    if (window != MPI_WIN_NULL) MPI_Win_free(&window);
    return MPI_Finalize();
}

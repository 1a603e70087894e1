/* With a program's name, runs its faulty form. Without one, runs all the correct twins. */
#include "faults.h"

#include <stdio.h>
#include <string.h>

int rank, other;
bool faulty;
const char *program;

static fault faults[200];
static int fault_count;

void add_fault(fault added)
{
    faults[fault_count++] = added;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    int size;
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    other = size - 1 - rank;
    faulty = argc > 1;
    program = argv[0];
    for (int i = 0; i < fault_count; i++)
        if (!faulty || strcmp(argv[1], faults[i].name) == 0) faults[i].run();
    if (faulty && strcmp(argv[1], "bad_address") == 0) {
        if (rank == 0) MPI_Send((void *)64, 1, MPI_INT, 1, 0, WORLD);
        if (rank == 1) MPI_Recv(&other, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    if (faulty && strcmp(argv[1], "no_finalize") == 0) return 0;
    if (getenv("END_BY_ABORT")) MPI_Abort(WORLD, 0);
    MPI_Finalize();
    if (rank == 0) printf("%d programs\n", fault_count);
    if (getenv("END_AT_ONCE")) _Exit(0);
    return 0;
}

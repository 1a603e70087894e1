#include "window.h"

#include <string.h>

MPI_Win win;
int *cells;
const int one = 1;

void open_window(void)
{
    if (getenv("ALLOCATE_WINDOWS"))
        MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    else
        MPI_Win_create(cells = malloc(4 * sizeof(int)), 4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &win);
    memset(cells, 0, 4 * sizeof(int));
    MPI_Barrier(WORLD);
}

void close_window(void)
{
    MPI_Win_free(&win);
    if (!getenv("ALLOCATE_WINDOWS")) free(cells);
}

void open_fenced(void)
{
    open_window();
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
}

void close_fenced(void)
{
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    close_window();
}

MPI_Group group_of_other(void)
{
    MPI_Group all, partner;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, &other, &partner);
    MPI_Group_free(&all);
    return partner;
}

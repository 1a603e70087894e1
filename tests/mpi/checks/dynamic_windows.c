#include "faults.h"

static MPI_Win win;
static int cells[3], values[3];

/* Attaches the cells one by one, except for `missing`. Returns the address of rank 0's. */
static MPI_Aint open_window(int missing)
{
    MPI_Aint address;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    for (int i = 0; i < 3; i++)
        if (i != missing) MPI_Win_attach(win, &cells[i], sizeof(int));
    MPI_Get_address(cells, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 0, WORLD);
    MPI_Barrier(WORLD);
    return address;
}

FAULT(get_past_attached_memory)
{
    MPI_Aint address = open_window(2);
    MPI_Win_fence(0, win);
    /* finding [unattached]: rank 0 has attached no memory for byte 8 of the 12 */
    if (rank == 1) MPI_Get(values, 2 + faulty, MPI_INT, 0, address, 2 + faulty, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

FAULT(put_across_a_gap_in_memory_detached_later)
{
    MPI_Aint address = open_window(faulty ? 1 : -1);
    MPI_Win_lock_all(0, win);
    /* finding [unattached]: rank 0 has attached no memory for byte 4 of the 12 */
    if (rank == 1) MPI_Put(values, 3, MPI_INT, 0, address, 3, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Barrier(WORLD);
    MPI_Win_detach(win, cells);
    MPI_Win_free(&win);
}

FAULT(put_to_detached_memory)
{
    MPI_Aint address = open_window(-1);
    MPI_Win_detach(win, faulty ? &cells[0] : &cells[1]);
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, win);
    /* finding [unattached]: rank 0 has attached no memory for byte 0 of the 4 */
    if (rank == 1) MPI_Put(values, 1, MPI_INT, 0, address, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

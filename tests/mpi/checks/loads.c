/* Mistakes that only a build with mpicc --check shows. */
#include "window.h"

#include <stdatomic.h>
#include <string.h>

int sink;

FAULT(load_of_a_pending_receive)
{
    int data[2] = {0};
    MPI_Request request;
    /* and here */
    MPI_Irecv(data, 1, MPI_INT, other, 0, WORLD, &request);
    MPI_Send(&one, 1, MPI_INT, other, 0, WORLD);
    /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_Irecv */
    sink = data[!faulty];
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sink = data[0];
}

FAULT(store_of_the_same_value_into_a_pending_send)
{
    int data[2] = {0};
    MPI_Request request;
    /* and here */
    MPI_Isend(data, 1, MPI_INT, other, 0, WORLD, &request);
    sink = data[0];
    /* finding [pending-buffer]: store: it writes the buffer that the pending MPI_Isend */
    data[!faulty] = 0;
    MPI_Recv(&sink, 1, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

FAULT(loop_reaches_a_pending_column)
{
    enum { ROWS = 37, COLUMNS = 101 };
    static int grid[ROWS][COLUMNS];
    MPI_Datatype column;
    MPI_Type_vector(ROWS, 1, COLUMNS, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Request request;
    /* and here */
    MPI_Irecv(&grid[0][0], 1, column, other, 0, WORLD, &request);
    MPI_Send(&grid[0][1], 1, column, other, 0, WORLD);
    for (int row = 0; row < ROWS; row++)
        for (int x = COLUMNS - 1; x >= (faulty && row == 20 ? 0 : 1); x--) /* finding [pending-buffer]: load: */
            sink += grid[row][x];
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&column);
}

FAULT(copy_of_a_pending_reduction)
{
    static int data[200], copy[200];
    MPI_Request request;
    /* and here */
    MPI_Iallreduce(&one, &data[199], 1, MPI_INT, MPI_SUM, WORLD, &request);
    /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_Iallreduce */
    memcpy(copy, data, (199 + faulty) * sizeof *data);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sink = copy[other];
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

/* The operation's own loads and stores of the buffer are in order. */
FAULT(clearing_a_users_reduction)
{
    int data[2] = {1, 1};
    MPI_Op op;
    MPI_Op_create(add, true, &op);
    MPI_Request request;
    /* and here */
    MPI_Iallreduce(MPI_IN_PLACE, data, 1, MPI_INT, op, WORLD, &request);
    /* finding [pending-buffer]: store: */
    memset(&data[!faulty], 0, sizeof *data);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Op_free(&op);
}

FAULT(load_of_a_pending_file_read)
{
    char data[2] = {0};
    MPI_File file;
    MPI_File_open(WORLD, program, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_Request request;
    /* and here */
    MPI_File_iread_at(file, 0, data, 1, MPI_CHAR, &request);
    /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_File_iread_at */
    sink = data[!faulty] != 0;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

FAULT(load_of_a_partition_that_has_not_arrived)
{
    int data[2] = {0}, arrived = false;
    MPI_Request request;
    if (rank == 0) MPI_Psend_init(data, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    /* and here */
    if (rank == 1) MPI_Precv_init(data, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    for (int partition = 0; rank == 0 && partition < 2; partition++) {
        data[partition] = 7;
        MPI_Pready(partition, request);
    }
    while (rank == 1 && !arrived) MPI_Parrived(request, 0, &arrived);
    /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_Precv_init */
    sink = data[faulty];
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

FAULT(load_of_a_pending_get)
{
    int value;
    open_window();
    MPI_Win_lock_all(0, win);
    /* and here */
    MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (!faulty) MPI_Win_flush_local(other, win);
    /* finding [pending-buffer]: load: it reads the buffer that the pending MPI_Get */
    sink = value;
    MPI_Win_unlock_all(win);
    close_window();
}

FAULT(store_into_a_pending_put)
{
    int value = 1;
    open_fenced();
    /* and here */
    MPI_Put(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (!faulty) MPI_Win_fence(0, win);
    /* finding [pending-buffer]: store: it writes the buffer that the pending MPI_Put */
    value = 2;
    close_fenced();
}

FAULT(load_during_a_fenced_put)
{
    open_fenced();
    /* and here */
    MPI_Put(&one, 1, MPI_INT, other, 2, 1, MPI_INT, win);
    MPI_Barrier(WORLD);
    if (!faulty) MPI_Win_fence(0, win);
    /* finding [window-load]: at byte 8 of rank */
    sink = ((volatile int *)cells)[2];
    close_fenced();
}

FAULT(store_during_a_fenced_put)
{
    open_fenced();
    /* finding [window-store]: at byte 11 of rank */
    ((char *)cells)[faulty ? 11 : 12] = 0;
    /* and here */
    MPI_Put(&one, 1, MPI_INT, other, 2, 1, MPI_INT, win);
    close_fenced();
}

FAULT(load_before_the_exposure_ends)
{
    open_window();
    MPI_Group partner = group_of_other();
    cells[0] = 7;
    MPI_Win_post(partner, 0, win);
    MPI_Win_start(partner, 0, win);
    /* and here */
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    MPI_Win_complete(win);
    MPI_Barrier(WORLD);
    /* finding [window-load]: nothing orders the two */
    sink = cells[!faulty];
    MPI_Win_wait(win);
    sink = cells[0];
    MPI_Group_free(&partner);
    close_window();
}

static void put_under_a_lock(int type)
{
    MPI_Win_lock(type, other, 0, win);
    /* and here for load_outside_the_lock store_under_a_shared_lock store_after_a_standard_send */
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    MPI_Win_unlock(other, win);
}

FAULT(load_outside_the_lock)
{
    open_window();
    if (rank == 0) put_under_a_lock(MPI_LOCK_EXCLUSIVE);
    if (rank == 1 && !faulty) MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    /* finding [window-load]: load: it conflicts with rank 0's MPI_Put */
    if (rank == 1) sink = cells[0];
    if (rank == 1 && !faulty) MPI_Win_unlock(1, win);
    close_window();
}

FAULT(store_under_a_shared_lock)
{
    open_window();
    if (rank == 0) put_under_a_lock(MPI_LOCK_SHARED);
    if (rank == 1) MPI_Win_lock(faulty ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 1, 0, win);
    /* finding [window-store]: store: it conflicts with rank 0's MPI_Put */
    if (rank == 1) cells[0] = 7;
    if (rank == 1) MPI_Win_unlock(1, win);
    close_window();
}

/* Only a synchronous send says that its receiver has come. */
FAULT(store_after_a_standard_send)
{
    open_window();
    if (rank == 0) put_under_a_lock(MPI_LOCK_SHARED);
    if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) (faulty ? MPI_Send : MPI_Ssend)(NULL, 0, MPI_INT, 0, 0, WORLD);
    /* finding [window-store]: nothing orders the two */
    if (rank == 1) cells[0] = 7;
    close_window();
}

FAULT(load_without_polling_the_flag)
{
    open_window();
    MPI_Win_lock_all(0, win);
    /* and here */
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_flush_all(win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 1, 1, MPI_INT, win);
    while (rank == 1 && !faulty && !((volatile int *)cells)[1]) continue;
    /* finding [window-load]: nothing orders the two */
    if (rank == 1) sink = cells[0];
    if (rank == 1 && !faulty) cells[1] = 0;
    MPI_Win_unlock_all(win);
    close_window();
}

FAULT(load_of_a_neighbours_shared_part)
{
    MPI_Comm node;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int size;
    MPI_Comm_size(node, &size);
    struct {
        int data;
        atomic_int flag;
    } * parts;
    MPI_Win_allocate_shared(sizeof *parts, 1, MPI_INFO_NULL, node, &parts, &win);
    atomic_store(&parts->flag, 0);
    MPI_Barrier(node);
    /* and here */
    parts->data = 7;
    atomic_store(&parts->flag, 1);
    while (size > 1 && rank == 0 && !faulty && !atomic_load(&parts[1].flag)) continue;
    /* finding [window-load]: load: it conflicts with rank 1's store */
    if (size > 1 && rank == 0) sink = parts[1].data;
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
}

FAULT(store_into_attached_memory)
{
    static int attached[2];
    MPI_Aint address;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    MPI_Win_attach(win, attached, sizeof attached);
    MPI_Get_address(attached, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 1, WORLD);
    MPI_Win_fence(0, win);
    /* and here */
    if (rank == 0) MPI_Get(&sink, 1, MPI_INT, 1, address, 1, MPI_INT, win);
    /* finding [window-store]: at address 0x */
    attached[!faulty] = 7;
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

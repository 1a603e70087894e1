/* One-sided communication. */
#include "test_window.h"

typedef enum { ALLOCATED, SHARED, ON_HEAP, ON_STACK, ON_MPI_MEMORY, MIXED, DYNAMIC, KINDS } window_kind;

static void open_test_window(test_window *on, window_kind kind, int *stack, int *heap, int *mpi_memory)
{
    MPI_Aint bytes = WINDOW_CELLS * sizeof(int), start = 0;
    on->step = 1;
    on->cells = kind == ON_STACK                                             ? stack
                : kind == ON_MPI_MEMORY || (kind == MIXED && check_rank % 2) ? mpi_memory
                                                                             : heap;
    if (kind == ALLOCATED) {
        MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &on->cells, &on->win);
    } else if (kind == SHARED) {
        MPI_Win_allocate_shared(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &on->cells, &on->win);
    } else if (kind == DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &on->win);
        MPI_Win_attach(on->win, on->cells, bytes);
        MPI_Get_address(on->cells, &start);
        on->step = sizeof(int);
    } else {
        MPI_Win_create(on->cells, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &on->win);
    }
    memset(on->cells, 0, bytes);
    MPI_Allgather(&start, 1, MPI_AINT, on->starts, 1, MPI_AINT, MPI_COMM_WORLD);
}

bool ranks_share_a_node(void)
{
    char here[MPI_MAX_PROCESSOR_NAME] = "", first[sizeof here] = "";
    int length, same;
    MPI_Get_processor_name(here, &length);
    MPI_Bcast(check_rank ? first : here, sizeof here, MPI_CHAR, 0, MPI_COMM_WORLD);
    same = check_rank == 0 || strcmp(here, first) == 0;
    MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return same;
}

void for_each_window_kind(void (*scenario)(const test_window *))
{
    enum { MARGIN = 1028 }; /* so that the window starts in the middle of the block's second page */
    _Alignas(16) int stack[WINDOW_CELLS];
    int *heap = malloc(sizeof stack), *mpi_memory;
    MPI_Alloc_mem(sizeof stack + MARGIN * sizeof(int), MPI_INFO_NULL, &mpi_memory);
    CHECK(check_size <= WINDOW_RANK_LIMIT);
    for (window_kind kind = 0; kind < KINDS; kind++) {
        if (kind == SHARED && !ranks_share_a_node()) continue;
        test_window on = {.left = (check_rank + check_size - 1) % check_size, .right = (check_rank + 1) % check_size};
        open_test_window(&on, kind, stack, heap, mpi_memory + MARGIN);
        scenario(&on);
        MPI_Barrier(MPI_COMM_WORLD);
        if (kind == DYNAMIC) MPI_Win_detach(on.win, on.cells);
        MPI_Win_free(&on.win);
        CHECK(on.win == MPI_WIN_NULL);
    }
    MPI_Free_mem(mpi_memory);
    free(heap);
}

void window_sync_all(const test_window *on)
{
    for (int side = 0; side < 2; side++) {
        MPI_Win_lock(MPI_LOCK_SHARED, check_rank, 0, on->win);
        MPI_Win_sync(on->win);
        MPI_Win_unlock(check_rank, on->win);
        if (side == 0) MPI_Barrier(MPI_COMM_WORLD);
    }
}

static const check_case cases[] = {
    CHECK_CASE(fenced_puts_and_gets_of_every_length_arrive),
    CHECK_CASE(random_strided_transfers_match_a_model),
    CHECK_CASE(accumulates_from_one_origin_keep_their_order),
    CHECK_CASE(pairs_and_long_vectors_accumulate),
    CHECK_CASE(requests_free_the_origin_buffer),
    CHECK_CASE(post_start_complete_wait_passes_values_round_a_ring),
    CHECK_CASE(exclusive_locks_protect_a_read_and_a_write),
    CHECK_CASE(atomics_hand_out_each_ticket_once),
    CHECK_CASE(polling_ones_own_window_lets_a_writer_in),
    CHECK_CASE(threads_accumulate_at_once),
    CHECK_CASE(shared_parts_are_adjacent_and_visible),
    CHECK_CASE(windows_describe_themselves),
#ifdef HALOWAVE_MPI /* the standard promises none of these */
    CHECK_CASE(passive_access_progresses_while_the_target_computes),
    CHECK_CASE(allocated_memory_is_aligned_and_plentiful),
    CHECK_CASE(padded_parts_start_on_pages_and_empty_ones_have_no_address),
    CHECK_CASE(mistakes_are_refused_and_change_nothing),
#endif
};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, getenv("TEST_THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, cases);
}

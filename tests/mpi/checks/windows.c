#include "window.h"

FAULT(put_outside_an_epoch)
{
    open_window();
    if (!faulty) MPI_Win_fence(0, win);
    /* finding: no epoch is open */
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    close_fenced();
}

FAULT(put_outside_the_window)
{
    open_fenced();
    /* finding: reach outside */
    MPI_Put(&one, 1, MPI_INT, other, 3 + faulty, 1, MPI_INT, win);
    close_fenced();
}

FAULT(put_never_fenced)
{
    open_fenced();
    /* finding [unfinished]: no MPI_Win_fence completed the operation before MPI_Win_free */
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (!faulty) MPI_Win_fence(0, win);
    close_window();
}

FAULT(puts_conflict)
{
    open_fenced();
    /* finding [conflict]: at byte 4 of rank 0's window */
    MPI_Put(&one, 1, MPI_INT, 0, faulty ? 1 : rank, 1, MPI_INT, win);
    close_fenced();
}

FAULT(get_conflicts_with_accumulate)
{
    int value;
    open_fenced();
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    if (!faulty) MPI_Win_fence(0, win);
    /* finding [conflict]: it conflicts with */
    MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    close_fenced();
}

FAULT(accumulates_differ)
{
    open_fenced();
    /* finding [conflict]: the result of different operations depends on their order */
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, faulty && rank ? MPI_PROD : MPI_SUM, win);
    close_fenced();
}

FAULT(store_before_a_put)
{
    open_fenced();
    cells[faulty ? 2 : 1] = 7;
    MPI_Barrier(WORLD);
    /* finding [window-store]: it collides with a local store */
    MPI_Put(&one, 1, MPI_INT, other, 2, 1, MPI_INT, win);
    close_fenced();
}

FAULT(store_after_accumulates)
{
    open_fenced();
    /* finding [window-store]: it collides with a local store */
    MPI_Accumulate(&one, 1, MPI_INT, 0, 2, 1, MPI_INT, MPI_SUM, win);
    MPI_Barrier(WORLD);
    cells[faulty ? 2 : 3] = 7;
    close_fenced();
}

FAULT(store_during_a_posted_get)
{
    int value;
    open_window();
    MPI_Group partner = group_of_other();
    MPI_Win_post(partner, 0, win);
    MPI_Win_start(partner, 0, win);
    cells[faulty ? 2 : 3] = 7;
    /* finding [window-store]: it collides with a local store */
    MPI_Get(&value, 1, MPI_INT, other, 2, 1, MPI_INT, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    MPI_Group_free(&partner);
    close_window();
}

FAULT(put_then_get_without_a_flush)
{
    int value;
    open_window();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, win);
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    (faulty ? MPI_Win_flush_local : MPI_Win_flush)(other, win);
    /* finding [conflict]: it conflicts with */
    MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    MPI_Win_unlock(other, win);
    close_window();
}

FAULT(puts_under_shared_locks)
{
    open_window();
    if (!faulty && rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    /* finding [conflict]: nothing orders the two */
    MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
    if (!faulty && rank == 0) MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    close_window();
}

FAULT(origin_changed)
{
    int value = 1;
    open_window();
    MPI_Win_lock_all(0, win);
    /* finding [pending-buffer]: the send buffer was changed before MPI_Win_unlock_all */
    MPI_Put(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (!faulty) MPI_Win_flush_local(other, win);
    value = 2;
    MPI_Win_unlock_all(win);
    close_window();
}

FAULT(result_changed)
{
    int value;
    open_fenced();
    /* finding [pending-buffer]: the result buffer was changed before MPI_Win_fence */
    MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (!faulty) MPI_Win_fence(0, win);
    value = 2;
    close_fenced();
}

FAULT(origin_and_target_types_differ)
{
    open_fenced();
    /* finding [signature]: the origin is 1 MPI_INT, but the target is 1 MPI_FLOAT */
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, faulty ? MPI_FLOAT : MPI_INT, win);
    close_fenced();
}

FAULT(false_noprecede)
{
    open_fenced();
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    /* finding [assertion]: MPI_MODE_NOPRECEDE is false */
    MPI_Win_fence(faulty ? MPI_MODE_NOPRECEDE : 0, win);
    close_fenced();
}

FAULT(nosucceed_on_one_rank)
{
    open_fenced();
    /* finding [assertion]: MPI_MODE_NOSUCCEED must be asserted by all ranks or none */
    MPI_Win_fence(faulty && rank ? 0 : MPI_MODE_NOSUCCEED, win);
    close_window();
}

FAULT(false_noput)
{
    open_window();
    /* finding [assertion]: MPI_MODE_NOPUT is false: rank 0's MPI_Put */
    MPI_Win_fence(faulty || rank == 0 ? MPI_MODE_NOPUT : 0, win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    close_fenced();
}

FAULT(false_nostore)
{
    open_fenced();
    MPI_Put(&one, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (faulty) cells[2] = 7;
    /* finding [assertion]: MPI_MODE_NOSTORE is false: this rank has changed byte 8 */
    MPI_Win_fence(MPI_MODE_NOSTORE, win);
    close_fenced();
}

/* The twin's second put is ordered by a flag that its rank reads with plain loads. */
FAULT(put_before_the_flag_is_seen)
{
    open_window();
    MPI_Win_lock_all(0, win);
    while (!faulty && rank == 1 && !((volatile int *)cells)[1]) MPI_Win_flush_local(rank, win);
    /* finding [conflict]: nothing orders the two */
    MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    if (!faulty && rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 1, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    close_window();
}

FAULT(put_from_bytes_that_a_put_writes)
{
    open_fenced();
    /* finding [conflict]: conflicts with */
    MPI_Put(&cells[!faulty], 1, MPI_INT, other, 0, 1, MPI_INT, win);
    close_fenced();
}

FAULT(accumulates_a_byte_apart)
{
    int zeros[3] = {0};
    MPI_Win_create(zeros, sizeof zeros, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(0, win);
    /* finding [conflict]: the elements of atomic updates must coincide */
    MPI_Accumulate((int[]){1, 1}, 2, MPI_INT, 0, faulty ? rank : 4 * rank, 2, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

FAULT(identical_gets_into_one_variable)
{
    int value;
    open_fenced();
    /* and here */
    MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    if (!faulty) MPI_Win_fence(0, win);
    /* finding [overlap]: it writes a buffer that overlaps the one that the pending MPI_Get */
    MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    close_fenced();
}

FAULT(receive_into_bytes_that_a_get_reads)
{
    int value;
    open_fenced();
    /* and here */
    MPI_Get(&value, 1, MPI_INT, other, 0, 1, MPI_INT, win);
    /* finding [conflict]: conflicts with */
    MPI_Sendrecv(&one, 1, MPI_INT, other, 0, &cells[!faulty], 1, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    close_fenced();
}

/* The faulty put comes later in time, after calls that order nothing in its direction. */
FAULT(puts_ordered_only_by_luck)
{
    int data = 0;
    open_window();
    MPI_Win_lock_all(0, win);
    /* and here */
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush_all(win);
    MPI_Bcast(&data, 1, MPI_INT, faulty, WORLD);
    /* finding [conflict]: nothing orders the two */
    if (rank == 1) MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    close_window();
}

/* The twin's lock is its own, made of atomic operations. */
FAULT(puts_outside_a_home_made_lock)
{
    int zero = 0, held = !faulty;
    open_window();
    MPI_Win_lock_all(0, win);
    while (held) {
        MPI_Compare_and_swap(&one, &zero, &held, MPI_INT, 0, 1, win);
        MPI_Win_flush(0, win);
    }
    /* finding [conflict]: nothing orders the two */
    MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    if (!faulty) MPI_Accumulate(&zero, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_unlock_all(win);
    close_window();
}

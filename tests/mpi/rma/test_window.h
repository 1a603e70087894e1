/* A window of ints on every rank, made in any of the ways that a program can make one. */
#ifndef TESTS_MPI_RMA_TEST_WINDOW_H
#define TESTS_MPI_RMA_TEST_WINDOW_H

#include "check.h"

#include <stdbool.h>

/* MPICH 4.0 misplaces puts into allocated windows whose size is no multiple of 16 bytes. */
enum { WINDOW_CELLS = 20012, WINDOW_RANK_LIMIT = 16 };

typedef struct {
    MPI_Win win;
    int *cells; /* this rank's, at first all 0 */
    int left, right;
    MPI_Aint starts[WINDOW_RANK_LIMIT], step;
} test_window;

/** Runs `scenario` on each kind of window and memory in turn. */
void for_each_window_kind(void (*scenario)(const test_window *));

/** Whether a shared window can have all ranks. Collective. */
bool ranks_share_a_node(void);

/** The displacement of a rank's cell. */
static inline MPI_Aint window_displacement(const test_window *on, int rank, int cell)
{
    return on->starts[rank] + cell * on->step;
}

/** Orders every rank's loads and stores of its own cells against the passive epochs before and after. */
void window_sync_all(const test_window *on);

/** Defines a test case that runs the block after it on every kind of window. */
#define WINDOW_CASE(name)                         \
    static void name##_on(const test_window *on); \
    void name(void)                               \
    {                                             \
        for_each_window_kind(name##_on);          \
    }                                             \
    static void name##_on(const test_window *on)

/* In transfers.c. */
void fenced_puts_and_gets_of_every_length_arrive(void);
void random_strided_transfers_match_a_model(void);
void accumulates_from_one_origin_keep_their_order(void);
void pairs_and_long_vectors_accumulate(void);
void requests_free_the_origin_buffer(void);

/* In epochs.c. */
void post_start_complete_wait_passes_values_round_a_ring(void);
void exclusive_locks_protect_a_read_and_a_write(void);
void atomics_hand_out_each_ticket_once(void);
void passive_access_progresses_while_the_target_computes(void);
void polling_ones_own_window_lets_a_writer_in(void);
void threads_accumulate_at_once(void);

/* In windows.c. */
void shared_parts_are_adjacent_and_visible(void);
void windows_describe_themselves(void);
void allocated_memory_is_aligned_and_plentiful(void);
void padded_parts_start_on_pages_and_empty_ones_have_no_address(void);
void mistakes_are_refused_and_change_nothing(void);

#endif

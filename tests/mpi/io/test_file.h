/* What the cases on files share. They run in a folder of their own, and each removes what it makes. */
#ifndef TESTS_MPI_IO_TEST_FILE_H
#define TESTS_MPI_IO_TEST_FILE_H

#include "check.h"

#include <stdbool.h>

#define NAME "data"

/** An info from keys and values in turn, up to a NULL. */
MPI_Info hints_of(const char *key, ...);

/** A new file NAME on all ranks, which goes when it is closed. Frees `info`. Errors on it end the job. */
MPI_File open_new(MPI_Info info);

/** Sets a view with no hints, and frees a derived `filetype`, which need not be committed. */
void set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep);

/** Every `check_size`-th block of `length` items, from this rank's on. */
MPI_Datatype interleaved(int length, MPI_Datatype type);

/** Collective, and past the library: rank 0 replaces what NAME holds; all read it and get its size. */
void put_contents(const void *data, long bytes);
long get_contents(void *data, long capacity);

MPI_Count count_of(const MPI_Status *status, MPI_Datatype type);

/** Whether the text of an error has `words`. */
bool says(int code, const char *words);

/* The program replaces pread and pwrite, to watch them and to make them misbehave. */
typedef struct system_calls {
    long longest; /* if not 0, calls move no more than this, and every other one is interrupted */
    int failure;  /* if not 0, the errno of every call */
    long writes, reads, largest;
    long low, high; /* of all writes */
} system_calls;

extern _Thread_local system_calls spy;

#define EACH_CASE(X)                                        \
    X(modes_are_kept_and_obeyed)                            \
    X(a_file_never_becomes_a_standard_stream)               \
    X(sizes_change_and_keep_the_data)                       \
    X(hints_are_those_of_rank_0_and_nonsense_is_ignored)    \
    X(a_view_can_be_read_back)                              \
    X(a_file_needs_only_a_session)                          \
    X(offsets_and_transfers_go_past_32_bits)                \
    X(the_individual_pointer_moves_in_etypes)               \
    X(the_shared_pointer_gives_every_record_a_place)        \
    X(a_sequential_file_changes_its_view_where_it_stands)   \
    X(atomic_accesses_are_never_seen_in_part)               \
    X(threads_share_a_file)                                 \
    X(threads_make_collective_calls_on_files_of_their_own)  \
    X(external32_has_the_standard_bytes_and_scaled_views)   \
    X(a_registered_representation_converts)                 \
    X(nonblocking_collectives_wait_for_no_rank)             \
    X(aggregators_write_whole_stripes_within_their_buffers) \
    X(nodes_never_write_to_one_page)                        \
    X(sparse_and_huge_views_cost_only_their_data)           \
    X(holes_are_left_to_other_writers)                      \
    X(interleaved_writers_keep_each_others_bytes)           \
    X(overlapping_views_can_be_read)                        \
    X(files_that_cannot_be_opened_give_their_class)         \
    X(wrong_arguments_give_their_class)                     \
    X(a_full_disk_fails_every_form)                         \
    X(a_failure_on_one_rank_reaches_all)                    \
    X(errors_go_to_the_handler_of_the_file)                 \
    X(random_accesses_match_a_byte_model)

#define DECLARE_CASE(name) void name(void);
EACH_CASE(DECLARE_CASE)

#endif

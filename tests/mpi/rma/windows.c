/* Windows as objects, their memory, and mistakes in using them. */
#include "test_window.h"

/* Rank r has r ints, so the first part is empty. */
void shared_parts_are_adjacent_and_visible(void)
{
    int *mine, *next = NULL, *part, unit;
    MPI_Aint size;
    MPI_Win win;
    if (!ranks_share_a_node()) return;
    MPI_Win_allocate_shared(check_rank * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
    for (int i = 0; i < check_rank; i++) mine[i] = 100 * check_rank + i;
    MPI_Win_fence(0, win);
    for (int rank = 1; rank < check_size; rank++) {
        MPI_Win_shared_query(win, rank, &size, &unit, &part);
        CHECK(size == rank * (MPI_Aint)sizeof(int) && unit == sizeof(int) && (!next || part == next));
        CHECK_EQUAL(part[rank - 1], 101 * rank - 1);
        next = part + rank;
    }
    MPI_Win_shared_query(win, MPI_PROC_NULL, &size, &unit, &part);
    CHECK(check_size == 1 ? size == 0 : size == sizeof(int) && *part == 100);
    MPI_Win_free(&win);
}

static void *attribute(MPI_Win win, int key)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    CHECK(found);
    return value;
}

static int count_deletion(MPI_Win win, int key, void *counter, void *state)
{
    (void)win, (void)key, (void)state;
    ++*(int *)counter;
    return MPI_SUCCESS;
}

void windows_describe_themselves(void)
{
    char *base, text[MPI_MAX_OBJECT_NAME];
    int length, found, key, deletions = 0, rank;
    MPI_Info hints;
    MPI_Group group;
    MPI_Win win;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "accumulate_ordering", "none");
    MPI_Win_allocate(112 * (check_rank + 1), 7, hints, MPI_COMM_WORLD, &base, &win);
    MPI_Info_free(&hints);
    CHECK(attribute(win, MPI_WIN_BASE) == base);
    CHECK_EQUAL(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), 112 * (check_rank + 1));
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_DISP_UNIT), 7);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_ALLOCATE);
    MPI_Win_get_info(win, &hints);
    MPI_Info_get(hints, "accumulate_ordering", sizeof text - 1, text, &found);
    CHECK(found && strcmp(text, "none") == 0);
    MPI_Info_free(&hints);
    MPI_Win_set_name(win, "halo");
    MPI_Win_get_name(win, text, &length);
    CHECK(length == 4 && strcmp(text, "halo") == 0);
    MPI_Win_get_group(win, &group);
    MPI_Group_rank(group, &rank);
    CHECK_EQUAL(rank, check_rank);
    MPI_Group_free(&group);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL);
    MPI_Win_set_attr(win, key, &deletions);
    MPI_Win_free_keyval(&key);
    MPI_Win_free(&win);
    CHECK_EQUAL(deletions, 1);
}

#ifdef HALOWAVE_MPI
/* More blocks than a process may have mappings. */
void allocated_memory_is_aligned_and_plentiful(void)
{
    enum { BLOCKS = 70001 };
    static int *blocks[BLOCKS];
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "mpi_minimum_memory_alignment", "1048576");
    MPI_Alloc_mem(12345, hints, &blocks[0]);
    MPI_Info_free(&hints);
    CHECK_EQUAL((uintptr_t)blocks[0] % 1048576, 0);
    int count = check_size == 1 ? BLOCKS : 3;
    for (int i = 1; i < count; i++) MPI_Alloc_mem(sizeof(int), MPI_INFO_NULL, &blocks[i]);
    for (int i = 0; i < count; i++) *blocks[i] = i;
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(*blocks[i], i);
        MPI_Free_mem(blocks[i]);
    }
}

void padded_parts_start_on_pages_and_empty_ones_have_no_address(void)
{
    char *part;
    int unit;
    MPI_Aint size;
    MPI_Info hints;
    MPI_Win win;
    if (!ranks_share_a_node()) return;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "alloc_shared_noncontig", "true");
    MPI_Win_allocate_shared(check_rank % 3, 1, hints, MPI_COMM_WORLD, &part, &win);
    for (int rank = 0; rank < check_size; rank++) {
        MPI_Win_shared_query(win, rank, &size, &unit, &part);
        CHECK(size == rank % 3 && (uintptr_t)part % 4096 == 0 && !part == !size);
    }
    MPI_Win_free(&win);
    MPI_Info_free(&hints);
}

static void refuse_calls_out_of_order(MPI_Win win, int target)
{
    int value = 1;
    CHECK_ERROR(MPI_Put(&value, 1, MPI_INT, target, 0, 1, MPI_INT, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_unlock(target, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_flush(target, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_complete(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_wait(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_lock(0, target, 0, win), MPI_ERR_LOCKTYPE);
    CHECK_ERROR(MPI_Win_fence(MPI_MODE_NOCHECK, win), MPI_ERR_ASSERT);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC);
    CHECK_ERROR(MPI_Win_free(&win), MPI_ERR_RMA_SYNC);
    MPI_Win_unlock(target, win);
}

static void refuse_bad_operations(MPI_Win win, int target)
{
    int two[2] = {1, 2};
    double real = 1, result;
    MPI_Win_fence(0, win);
    CHECK_ERROR(MPI_Put(two, 2, MPI_INT, target, 2, 2, MPI_INT, win), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Get_c(two, 1, MPI_INT, target, -1, 1, MPI_INT, win), MPI_ERR_DISP);
    CHECK_ERROR(MPI_Put_c(two, 1, MPI_INT, target, INT64_MAX / 2, 1, MPI_INT, win), MPI_ERR_DISP);
    CHECK_ERROR(MPI_Put(two, 2, MPI_INT, target, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
    CHECK_ERROR(MPI_Put(two, 1, MPI_INT, check_size, 0, 1, MPI_INT, win), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Rput(two, 1, MPI_INT, target, 0, 1, MPI_INT, win, NULL), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Accumulate(two, 1, MPI_INT, target, 0, 1, MPI_FLOAT, MPI_SUM, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Accumulate(&real, 1, MPI_DOUBLE, target, 0, 1, MPI_DOUBLE, MPI_BAND, win), MPI_ERR_OP);
    CHECK_ERROR(MPI_Compare_and_swap(&real, &real, &result, MPI_DOUBLE, target, 0, win), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_Win_attach(win, two, sizeof two), MPI_ERR_RMA_FLAVOR);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

static void refuse_bad_attachments(void)
{
    int cells[4];
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Win_attach(win, cells, 2 * sizeof(int)), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_attach(win, cells + 1, 2 * sizeof(int)), MPI_ERR_RMA_ATTACH);
    CHECK_ERROR(MPI_Win_attach(win, cells + 2, sizeof(int)), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_detach(win, cells + 1), MPI_ERR_BASE);
    MPI_Win_free(&win);
}

void mistakes_are_refused_and_change_nothing(void)
{
    int *cells, target = (check_rank + 1) % check_size;
    MPI_Win win;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Aint too_much = check_rank == check_size - 1 ? INT64_C(1) << 55 : 8;
    CHECK_ERROR(MPI_Win_allocate(too_much, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win), MPI_ERR_NO_MEM);
    int refusal = ranks_share_a_node() ? MPI_ERR_NO_MEM : MPI_ERR_RMA_SHARED;
    CHECK_ERROR(MPI_Win_allocate_shared(too_much, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win), refusal);
    CHECK_ERROR(MPI_Win_allocate(8, 0, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win), MPI_ERR_DISP);
    CHECK_ERROR(MPI_Free_mem(&target), MPI_ERR_BASE);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);

    MPI_Win_allocate_c(3 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
    cells[0] = cells[1] = cells[2] = 0;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    refuse_calls_out_of_order(win, target);
    refuse_bad_operations(win, target);
    CHECK(!cells[0] && !cells[1] && !cells[2]);
    MPI_Win_free(&win);
    refuse_bad_attachments();
}
#endif

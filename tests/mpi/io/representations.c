#include "test_file.h"

static MPI_Aint extent_in(MPI_File file, MPI_Datatype type)
{
    MPI_Aint extent;
    MPI_File_get_type_extent(file, type, &extent);
    return extent;
}

static void longs_take_four_bytes(MPI_File file)
{
    MPI_Status status;
    long values[] = {check_rank, -2}, back[] = {7, 7, 7};
    unsigned char bytes[64][4];
    set_view(file, 0, MPI_LONG, interleaved(1, MPI_LONG), "external32");
    MPI_File_write_all(file, values, 2, MPI_LONG, &status);
    CHECK(count_of(&status, MPI_LONG) == 2 && get_contents(bytes, sizeof bytes) == 8L * check_size);
    for (int rank = 0; rank < check_size; rank++) {
        CHECK(memcmp(bytes[rank], (unsigned char[]){0, 0, 0, rank}, 4) == 0);
        CHECK(memcmp(bytes[check_size + rank], "\xff\xff\xff\xfe", 4) == 0);
    }
    MPI_File_set_size(file, 8L * check_size - 1);
    MPI_File_read_at_all(file, 0, back, 3, MPI_LONG, &status);
    bool is_cut = check_rank == check_size - 1;
    CHECK(count_of(&status, MPI_LONG) == 2 - is_cut && back[0] == check_rank && back[1] == (is_cut ? 7 : -2));
    CHECK_EQUAL(back[2], 7);
}

static void pairs_lose_their_padding(MPI_File file)
{
    struct {
        short value;
        int index;
    } pairs[] = {{0x0102, 3}, {4, 5}}, back[2];
    unsigned char bytes[12];
    MPI_File_set_size(file, 0);
    set_view(file, 0, MPI_SHORT_INT, MPI_SHORT_INT, "external32");
    if (check_rank == 0) MPI_File_write(file, pairs, 2, MPI_SHORT_INT, MPI_STATUS_IGNORE);
    CHECK(get_contents(bytes, 12) == 12 && memcmp(bytes, "\1\2\0\0\0\3\0\4\0\0\0\5", 12) == 0);
    MPI_File_read_at(file, 1, back, 1, MPI_SHORT_INT, MPI_STATUS_IGNORE);
    CHECK(back[0].value == 4 && back[0].index == 5 && extent_in(file, MPI_SHORT_INT) == 6);
}

void external32_has_the_standard_bytes_and_scaled_views(void)
{
    MPI_File file = open_new(hints_of("collective_buffering", "true", NULL));
    MPI_Datatype in_items, in_bytes;
    MPI_Type_vector(2, 1, 3, MPI_LONG, &in_items);
    MPI_Type_create_hvector(2, 1, 24, MPI_LONG, &in_bytes);
    CHECK(extent_in(file, in_items) == 32 && extent_in(file, in_bytes) == 32);
    longs_take_four_bytes(file);
    CHECK(extent_in(file, in_items) == 16 && extent_in(file, in_bytes) == 28);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    long wide = check_rank == 0 ? 1L << 40 : 0;
    CHECK_ERROR(MPI_File_write_all(file, &wide, 1, MPI_LONG, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION);
    pairs_lose_their_padding(file);
    MPI_Type_free(&in_items);
    MPI_Type_free(&in_bytes);
    MPI_File_close(&file);
}

/* Doubles are stored as floats. */
static int narrow(void *memory, MPI_Datatype type, int count, void *stored, MPI_Offset position, void *refusal)
{
    CHECK(type == MPI_DOUBLE);
    for (int i = 0; i < count; i++) ((float *)stored)[i] = (float)((double *)memory)[position + i];
    return *(int *)refusal;
}

static int widen(void *memory, MPI_Datatype type, int count, void *stored, MPI_Offset position, void *refusal)
{
    CHECK(type == MPI_DOUBLE);
    for (int i = 0; i < count; i++) ((double *)memory)[position + i] = ((float *)stored)[i];
    return *(int *)refusal;
}

static int widen_c(void *memory, MPI_Datatype type, MPI_Count count, void *stored, MPI_Offset position, void *refusal)
{
    return widen(memory, type, (int)count, stored, position, refusal);
}

static int four_bytes(MPI_Datatype type, MPI_Aint *extent, void *refusal)
{
    (void)refusal;
    *extent = 4;
    return type == MPI_DOUBLE || type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

void a_registered_representation_converts(void)
{
    static int refusal;
    CHECK(!MPI_Register_datarep("single", widen, narrow, four_bytes, &refusal));
    CHECK(!MPI_Register_datarep_c("readable", widen_c, MPI_CONVERSION_FN_NULL_C, four_bytes, &refusal));
    CHECK_ERROR(MPI_Register_datarep("single", widen, narrow, four_bytes, NULL), MPI_ERR_DUP_DATAREP);
    CHECK_ERROR(MPI_Register_datarep("native", widen, narrow, four_bytes, NULL), MPI_ERR_DUP_DATAREP);
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    MPI_Status status;
    double values[] = {check_rank, check_size + check_rank}, back[3] = {0};
    float stored[64];
    set_view(file, 0, MPI_DOUBLE, interleaved(1, MPI_DOUBLE), "single");
    CHECK(!MPI_File_write_all(file, values, 2, MPI_DOUBLE, &status));
    CHECK_EQUAL(get_contents(stored, sizeof stored), 8L * check_size);
    for (int i = 0; i < 2 * check_size; i++) CHECK(stored[i] == (float)i);
    CHECK(!MPI_File_read_at_all_begin(file, 0, back, 3, MPI_DOUBLE) && !MPI_File_read_at_all_end(file, back, &status));
    CHECK(count_of(&status, MPI_DOUBLE) == 2 && back[0] == values[0] && back[1] == values[1]);
    refusal = MPI_ERR_OTHER;
    CHECK_ERROR(MPI_File_read_at(file, 0, back, 1, MPI_DOUBLE, &status), MPI_ERR_CONVERSION);
    CHECK_ERROR(MPI_File_write_at(file, 0, back, 1, MPI_DOUBLE, &status), MPI_ERR_CONVERSION);
    refusal = MPI_SUCCESS;
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_CHAR, MPI_CHAR, "single", MPI_INFO_NULL), MPI_ERR_CONVERSION);

    set_view(file, 0, MPI_DOUBLE, MPI_DOUBLE, "readable");
    CHECK(!MPI_File_read_at(file, 1, back, 1, MPI_DOUBLE, &status) && back[0] == 1);
    CHECK_ERROR(MPI_File_write(file, back, 1, MPI_DOUBLE, &status), MPI_ERR_CONVERSION);
    set_view(file, 0, MPI_INT, MPI_INT, "readable");
    CHECK(!MPI_File_write_all(file, "same", 1, MPI_INT, &status));
    CHECK(get_contents(stored, sizeof stored) > 0 && memcmp((char *)stored, "same", 4) == 0);
    MPI_File_close(&file);
}

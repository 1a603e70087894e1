/* Opening, sizes, hints and views. */
#include "test_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void modes_are_kept_and_obeyed(void)
{
    MPI_File file;
    MPI_Info info = hints_of("file_perm", "0600", NULL);
    MPI_Group group, world;
    MPI_Offset own, shared;
    struct stat status;
    int amode, comparison;
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "ufs:" NAME, MPI_MODE_CREATE | MPI_MODE_WRONLY, info, &file));
    MPI_Info_free(&info);
    CHECK(stat(NAME, &status) == 0 && (status.st_mode & 0777) == 0600);
    MPI_File_get_amode(file, &amode);
    CHECK_EQUAL(amode, MPI_MODE_CREATE | MPI_MODE_WRONLY);
    MPI_File_get_group(file, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_compare(group, world, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    CHECK(!MPI_File_write(file, "first", check_rank == 0 ? 5 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
    CHECK(!MPI_File_close(&file) && file == MPI_FILE_NULL);

    amode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN;
    CHECK(!MPI_File_open(MPI_COMM_WORLD, NAME, amode, MPI_INFO_NULL, &file));
    MPI_File_get_position(file, &own);
    MPI_File_get_position_shared(file, &shared);
    CHECK(own == 5 && shared == 5);
    if (check_rank == 0) CHECK(!MPI_File_write(file, "!", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    if (check_rank == 0) CHECK(!MPI_File_write_at(file, 0, "F", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    char text[8] = {0}, *folder = getcwd(NULL, 0);
    CHECK(!MPI_File_sync(file) && get_contents(text, 8) == 6 && strcmp(text, "First!") == 0);
    CHECK(chdir("/") == 0 && !MPI_File_close(&file) && chdir(folder) == 0);
    CHECK(access(NAME, F_OK) != 0);
    free(folder);
}

static MPI_Offset size_of(MPI_File file)
{
    MPI_Offset size;
    MPI_File_get_size(file, &size);
    return size;
}

void a_file_never_becomes_a_standard_stream(void)
{
    MPI_File file;
    int saved = dup(STDOUT_FILENO);
    close(STDOUT_FILENO);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, NAME, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                         MPI_INFO_NULL, &file));
    struct stat stream, named;
    bool taken = fstat(STDOUT_FILENO, &stream) == 0 && stat(NAME, &named) == 0 && stream.st_ino == named.st_ino;
    CHECK(!MPI_File_close(&file));
    dup2(saved, STDOUT_FILENO);
    close(saved);
    CHECK(!taken);
}

void sizes_change_and_keep_the_data(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    struct stat status;
    char text[8];
    put_contents("abcdef", 6);
    MPI_File_preallocate(file, 0);
    MPI_File_preallocate(file, 3);
    CHECK_EQUAL(size_of(file), 6);
    MPI_File_preallocate(file, 100000);
    CHECK(size_of(file) == 100000 && stat(NAME, &status) == 0 && status.st_blocks * 512 >= 100000);
    MPI_File_set_size(file, 4);
    CHECK_EQUAL(size_of(file), 4);
    MPI_File_set_size(file, 7);
    CHECK(get_contents(text, 8) == 7 && memcmp(text, "abcd\0\0\0", 7) == 0);
    MPI_File_close(&file);
}

static bool has_hint(MPI_File file, const char *key, const char *expected)
{
    MPI_Info info;
    char value[64];
    int length = sizeof value, found;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &length, value, &found);
    MPI_Info_free(&info);
    return expected ? found && strcmp(value, expected) == 0 : !found;
}

void hints_are_those_of_rank_0_and_nonsense_is_ignored(void)
{
    MPI_File file = open_new(hints_of("cb_nodes", check_rank ? "2" : "1", "striping_unit", "65536", "cb_buffer_size",
                                      "200000", "unheard_of", "1", NULL));
    for (int turn = 0; turn < 2; turn++) {
        CHECK(has_hint(file, "cb_nodes", "1") && has_hint(file, "striping_unit", "65536"));
        CHECK(has_hint(file, "filename", NAME) && has_hint(file, "unheard_of", NULL));
        CHECK(has_hint(file, "collective_buffering", turn ? "false" : "automatic"));
        CHECK(has_hint(file, "cb_buffer_size", sysconf(_SC_PAGESIZE) == 65536 ? "262144" : "196608"));
        MPI_Info info = hints_of("cb_nodes", "-3", "striping_unit", "1x", "cb_buffer_size", "0", "collective_buffering",
                                 "false", NULL);
        MPI_File_set_info(file, info);
        MPI_Info_free(&info);
    }
    MPI_File_close(&file);
}

void a_view_can_be_read_back(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_Offset displacement;
    MPI_Datatype etype, filetype;
    MPI_Aint low, extent;
    char datarep[MPI_MAX_DATAREP_STRING];
    MPI_File_get_view(file, &displacement, &etype, &filetype, datarep);
    CHECK(displacement == 0 && etype == MPI_BYTE && filetype == MPI_BYTE && strcmp(datarep, "native") == 0);
    set_view(file, 11, MPI_INT, interleaved(3, MPI_INT), "internal");
    MPI_File_get_view(file, &displacement, &etype, &filetype, datarep);
    CHECK(displacement == 11 && etype == MPI_INT && strcmp(datarep, "internal") == 0);
    MPI_Type_get_extent(filetype, &low, &extent);
    CHECK_EQUAL(extent, 12L * check_size);
    MPI_File_set_view(file, 5, etype, filetype, "native", MPI_INFO_NULL);
    MPI_Type_free(&filetype);
    MPI_File_get_byte_offset(file, 4, &displacement);
    CHECK_EQUAL(displacement, 5 + 12 * (check_size + check_rank) + 4);
    MPI_File_close(&file);
}

void a_file_needs_only_a_session(void)
{
    MPI_Session session;
    MPI_Group all, backwards;
    MPI_Comm comm;
    MPI_File file;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{check_size - 1, 0, -1}}, &backwards);
    MPI_Comm_create_from_group(backwards, "files", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    CHECK(
        !MPI_File_open(comm, NAME, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
    MPI_Comm_free(&comm);
    CHECK(!MPI_File_write_ordered(file, &check_rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    int ranks[64];
    CHECK_EQUAL(get_contents(ranks, sizeof ranks), 4L * check_size);
    for (int i = 0; i < check_size; i++) CHECK_EQUAL(ranks[i], check_size - 1 - i);
    MPI_File_close(&file);
    MPI_Group_free(&all);
    MPI_Group_free(&backwards);
    MPI_Session_finalize(&session);
}

/* /dev/null never looks at the memory, so none is used. */
void offsets_and_transfers_go_past_32_bits(void)
{
    const MPI_Count large = 5L << 30;
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_Status status;
    int back = -1;
    set_view(file, large, MPI_INT, interleaved(1, MPI_INT), "native");
    MPI_File_write_at_all(file, large, &check_rank, 1, MPI_INT, &status);
    CHECK_EQUAL(size_of(file), large + (large + 1) * 4 * check_size);
    MPI_File_read_at(file, large, &back, 1, MPI_INT, &status);
    CHECK_EQUAL(back, check_rank);
    MPI_File_close(&file);

    void *memory = mmap(NULL, large, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED && !MPI_File_open(MPI_COMM_SELF, "/dev/null", MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    spy = (system_calls){0};
    if (!getenv("HALOWAVE_MPI_CHECK")) { /* which would read it all */
        CHECK(!MPI_File_write_at_all_c(file, 7, memory, large, MPI_BYTE, &status));
        CHECK(count_of(&status, MPI_BYTE) == large && spy.low == 7 && spy.high == 7 + large);
    }
    CHECK(!MPI_File_sync(file) && !MPI_File_close(&file));
    munmap(memory, large);
}

/* Programs for test_reports.py. Usage: mpi_io_scenarios SCENARIO FILE */
#include <mpi.h>
#include <string.h>

static int rank;
static char data[1 << 20];

static void fill(MPI_File file, int run, int collective)
{
    MPI_Datatype runs;
    MPI_Type_create_subarray(1, (int[]){2 * run}, &run, (int[]){rank * run}, MPI_ORDER_C, MPI_CHAR, &runs);
    MPI_Type_commit(&runs);
    MPI_File_set_view(file, 0, MPI_CHAR, runs, "native", MPI_INFO_NULL);
    MPI_Type_free(&runs);
    (collective ? MPI_File_write_all : MPI_File_write)(file, data, sizeof data, MPI_CHAR, MPI_STATUS_IGNORE);
}

static void change_a_pending_buffer(MPI_File file)
{
    MPI_File_write_all_begin(file, data, 8, MPI_CHAR);
    data[3] = 1;
    MPI_File_write_all_end(file, data, MPI_STATUS_IGNORE);
}

static void cross_collectives(MPI_File file)
{
    if (rank == 0)
        MPI_File_write_all(file, data, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    else
        MPI_File_sync(file);
}

static void leave_a_rank_out(MPI_File file)
{
    if (rank == 0) MPI_File_read_all(file, data, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void write_without_opening(void)
{
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    for (int i = 0; i < 2 && rank == 0; i++) MPI_File_write(MPI_FILE_NULL, data, 8, MPI_CHAR, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, argv[2], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    if (strcmp(argv[1], "together") == 0) fill(file, 8, 1);
    if (strcmp(argv[1], "alone") == 0) fill(file, 8, 0);
    if (strcmp(argv[1], "blocks") == 0) fill(file, sizeof data, 1);
    if (strcmp(argv[1], "preallocate") == 0) MPI_File_preallocate(file, sizeof data);
    if (strcmp(argv[1], "buffer") == 0) change_a_pending_buffer(file);
    if (strcmp(argv[1], "order") == 0) cross_collectives(file);
    if (strcmp(argv[1], "deadlock") == 0) leave_a_rank_out(file);
    if (strcmp(argv[1], "unopened") == 0) write_without_opening();
    MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}

/* Handles, statuses and attributes pass between C and the Fortran of mixed.f90. */
#include "check.h"

void fortran_starts_receive(const MPI_Fint *comm, int values[6], MPI_Fint *request);
void fortran_reads_status(const MPI_F08_status *status, int *tag, int *count);
void fortran_passes_ignored_statuses(void);
void fortran_creates_key(int *key);
void fortran_sets(const MPI_Fint *comm, int key, MPI_Aint value);
MPI_Aint fortran_gets(const MPI_Fint *comm, int key);
void fortran_spawns(void);
void fortran_calls_both_twins(void);

static int barriers, spawns, ignored_statuses;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

/* Stands for a library that has dynamic processes. */
int MPI_Comm_spawn_multiple(int count, char *commands[], char **argv[], const int maxprocs[], const MPI_Info info[],
                            int root, MPI_Comm comm, MPI_Comm *intercomm, int errcodes[])
{
    CHECK(count == 2 && strcmp(commands[0], "one") == 0 && strcmp(commands[1], "two") == 0 && maxprocs[1] == 1);
    CHECK(strcmp(argv[0][0], "a b") == 0 && strcmp(argv[0][1], "c") == 0 && !argv[0][2] && !argv[1][0]);
    CHECK(info[1] == MPI_INFO_ENV && root == 0 && comm == MPI_COMM_SELF && errcodes == MPI_ERRCODES_IGNORE);
    *intercomm = MPI_COMM_NULL;
    spawns++;
    return MPI_SUCCESS;
}

void c_checks_ignored_statuses(MPI_F08_status *one, MPI_F08_status *many)
{
    ignored_statuses = (one == MPI_F08_STATUS_IGNORE) + (many == MPI_F08_STATUSES_IGNORE);
}

static void c_completes_a_receive_into_a_section(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    int values[6] = {0}, tag, count;
    MPI_Fint started, integers[MPI_F_STATUS_SIZE];
    fortran_starts_receive(&(MPI_Fint){MPI_Comm_c2f(comm)}, values, &started);
    MPI_Send((int[]){1, 2, 3}, 3, MPI_INTEGER, 0, 4, comm);
    MPI_Request request = MPI_Request_f2c(started);
    MPI_Status status;
    MPI_Wait(&request, &status); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    CHECK(memcmp(values, (int[]){1, 0, 2, 0, 3, 0}, sizeof values) == 0);
    MPI_F08_status typed;
    MPI_Status_c2f(&status, integers);
    MPI_Status_f2f08(integers, &typed);
    fortran_reads_status(&typed, &tag, &count);
    CHECK(integers[MPI_F_TAG] == 4 && tag == 4 && count == 3);
    MPI_Comm_free(&comm);
}

static void attributes_cross_under(int key)
{
    MPI_Comm comm, copy;
    MPI_Aint *seen;
    int found, object;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    fortran_sets(&(MPI_Fint){MPI_Comm_c2f(comm)}, key, -((MPI_Aint)1 << 40));
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_set_attr(comm, key, &object);
    MPI_Comm_get_attr(copy, key, &seen, &found);
    CHECK(found && *seen == -((MPI_Aint)1 << 40));
    CHECK(fortran_gets(&(MPI_Fint){MPI_Comm_c2f(copy)}, key) == *seen);
    MPI_Comm_free(&copy);
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_get_attr(copy, key, &seen, &found);
    CHECK((void *)seen == &object);
    CHECK(fortran_gets(&(MPI_Fint){MPI_Comm_c2f(copy)}, key) == (MPI_Aint)&object);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&comm);
    MPI_Comm_free_keyval(&key);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    c_completes_a_receive_into_a_section();
    int key;
    fortran_creates_key(&key);
    attributes_cross_under(key);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    attributes_cross_under(key);
    fortran_passes_ignored_statuses();
    CHECK_EQUAL(ignored_statuses, 2);
    fortran_spawns();
    CHECK_EQUAL(spawns, 1);
    fortran_calls_both_twins();
    CHECK_EQUAL(barriers, 1);
    return MPI_Finalize();
}

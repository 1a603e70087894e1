#ifndef TESTS_MPI_SESSION_COMM_H
#define TESTS_MPI_SESSION_COMM_H

#include "check.h"

static inline MPI_Session open_session(void)
{
    MPI_Session session;
    CHECK_EQUAL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    return session;
}

static inline MPI_Comm comm_of(MPI_Session session, const char *set, const char *tag)
{
    MPI_Group group;
    MPI_Comm comm;
    CHECK_EQUAL(MPI_Group_from_session_pset(session, set, &group), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm), MPI_SUCCESS);
    MPI_Group_free(&group);
    return comm;
}

static inline void sum_ranks_and_free(MPI_Comm comm)
{
    int rank, size, sum;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    CHECK_EQUAL(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    MPI_Comm_free(&comm);
}

#endif

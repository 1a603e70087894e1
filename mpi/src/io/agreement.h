/* The one reduction by which a collective file call fails on all ranks or on none. A few numbers ride along. */
#ifndef HWM_IO_AGREEMENT_H
#define HWM_IO_AGREEMENT_H

#include "io/failure.h"
#include "p2p/request.h"

enum { HWM_AGREEMENT_SUMS = 3 };

/** Each rank fills in its own part, and gets the result in its place. */
typedef struct hwm_agreement {
    int64_t least, most;
    double sums[HWM_AGREEMENT_SUMS];
    hwm_saved_error error; /* of the lowest rank that has one */
    int rank;              /* that one; set by hwm_agreement_start */
} hwm_agreement;

hwm_request *hwm_agreement_start(hwm_comm *comm, hwm_agreement *agreement);

/** Fail with the error of a finished agreement, if it has one, and name the rank unless it is this one. */
int hwm_agreement_error(const hwm_comm *comm, const hwm_agreement *agreement);

/** Blocks until all ranks have called it. Returns `error` if that is one, else another rank's. */
int hwm_agree(hwm_comm *comm, int error);

/** The same, and fails with MPI_ERR_NOT_SAME if the argument `name` differs between the ranks. */
int hwm_agree_on(hwm_comm *comm, int error, const char *name, int64_t value);

#endif

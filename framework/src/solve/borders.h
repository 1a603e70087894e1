/* What a rank's part of a sparse matrix exchanges with its neighbours. An array of values has the rank's own nodes
 * first, and then ghosts: copies of other ranks' nodes. */
#ifndef HWI_SOLVE_BORDERS_H
#define HWI_SOLVE_BORDERS_H

#include "solve/allocate.h"

/** What crosses one side of a rank's block. The peer's border on the opposite side mirrors it. */
typedef struct {
    int peer; /**< Unless nothing is sent. */
    int *sent, sent_count;
    int ghost_count;
} hwi_border;

typedef struct {
    MPI_Comm comm; /**< Borrowed; MPI_COMM_NULL where each rank has the whole matrix. */
    hwi_border sides[6];
    int ghosts; /**< Those of each side in turn. */
    double *send_buffer;
} hwi_borders;

/** Room to send `counts[side]` nodes, as by hwi_allocate. Local, like the next, which leaves zeros. */
hwi_borders hwi_borders_allocate(hw_status *status, MPI_Comm comm, const int counts[6]);
void hwi_borders_release(hwi_borders *self);

/** The rest are collective over the communicator. Fill the ghosts, which follow `nodes` values. */
void hwi_borders_exchange(const hwi_borders *self, int nodes, double *values);

/** The sums of some values over the ranks that share the matrix. */
void hwi_borders_total(const hwi_borders *self, double *values, int count);

/** Make the borders of the aggregates of `nodes` nodes, and give each ghost its aggregate too. Release the result after
 *  a failure as well. */
hw_status hwi_borders_contract(const hwi_borders *fine, int nodes, int *aggregate, int aggregates, hwi_borders *self);

#endif

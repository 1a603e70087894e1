/* Arrays of handles, and their lengths where no argument gives them. */
#ifndef HWM_FORTRAN_HANDLE_ARRAYS_H
#define HWM_FORTRAN_HANDLE_ARRAYS_H

#include "base.h"

enum { HWM_FEW_HANDLES = 64 };

/** The handles as C has them. Free the result, unless it is `few`: that is NULL, or room for HWM_FEW_HANDLES. */
MPI_Datatype *hwm_Type_array(const int *handles, MPI_Count count, MPI_Datatype *few);
MPI_Info *hwm_Info_array(const int *handles, MPI_Count count, MPI_Info *few);
MPI_Request *hwm_Request_array(const int *handles, MPI_Count count, MPI_Request *few);

typedef enum hwm_side { HWM_SEND_SIDE, HWM_RECEIVE_SIDE, HWM_SIDES } hwm_side;

/** These answer 0 for MPI_COMM_NULL, and leave the error to the program's own call. */
int hwm_peer_count(int comm);
int hwm_neighbour_count(int comm, hwm_side side);
bool hwm_is_root(int comm, int root);

/** Frees `datatypes` once the request is certainly gone, wherever it was completed: when another collective's request
 *  has the same integer. With MPI_REQUEST_NULL, that is now. */
void hwm_keep_until_reused(MPI_Request request, hwm_side side, MPI_Datatype *datatypes);

#endif

#include "sentinels.h"

/* Initial values make the linker prefer these to a program's own common blocks, which leaves one of each even where
 * libraries are loaded privately. Compilers align a common block for their widest vectors. */
_Alignas(64) struct hwm_sentinels hwm_sentinels_ = {.errcodes_ignore = 1};
_Alignas(64) struct hwm_no_arguments hwm_no_arguments_ = {' ', ' '};
_Alignas(64) MPI_F08_status hwm_ignored_statuses_[2] = {{.MPI_SOURCE = MPI_ANY_SOURCE}};

void *hwm_sentinel_buffer(void *buffer)
{
    if (buffer == &hwm_sentinels_.in_place) return MPI_IN_PLACE;
    if (buffer == &hwm_sentinels_.bottom) return MPI_BOTTOM;
    return buffer == &hwm_sentinels_.buffer_automatic ? MPI_BUFFER_AUTOMATIC : buffer;
}

int *hwm_weights(int *weights)
{
    if (weights == &hwm_sentinels_.unweighted) return MPI_UNWEIGHTED;
    return weights == &hwm_sentinels_.weights_empty ? MPI_WEIGHTS_EMPTY : weights;
}

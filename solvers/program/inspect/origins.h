/* The other files that an HDF5 dataset's values come from. */
#ifndef SOLVERS_PROGRAM_INSPECT_ORIGINS_H
#define SOLVERS_PROGRAM_INSPECT_ORIGINS_H

#include <stdbool.h>

/** Whether reading `dataset` of the file `path` reads the file `other`: through an external link, a virtual layout or
 *  external storage. A dataset that cannot be opened reads nothing. Local. */
bool origins_include(const char *path, const char *dataset, const char *other);

#endif

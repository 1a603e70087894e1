/* A window of four ints on each rank: from the library if ALLOCATE_WINDOWS is set, else on the heap. */
#ifndef TESTS_MPI_CHECKS_WINDOW_H
#define TESTS_MPI_CHECKS_WINDOW_H

#include "faults.h"

extern MPI_Win win;
extern int *cells;
extern const int one;

void open_window(void);
void close_window(void);

/** The same, with a fence. */
void open_fenced(void);
void close_fenced(void);

MPI_Group group_of_other(void);

#endif

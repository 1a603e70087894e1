/* What an MPI library cannot know about the Fortran compiler. */
#ifndef HWM_FORTRAN_COMPILER_H
#define HWM_FORTRAN_COMPILER_H

/** Tells it the types and the booleans, unless it was built to know them. Others than halowave's must be running. */
void hwm_describe_compiler(void);

#endif

/** Compiling at run time. Text stages and expressions become C, which the system's compiler turns into machine code.
 *  Where that is not possible they are interpreted, with the same bits, so it is never a failure.
 *
 *  The option `compile` of halowave/options.h says when. docs/compiling.md has the compiler's command and the cache. */
#ifndef HALOWAVE_COMPILER_H
#define HALOWAVE_COMPILER_H

#include <halowave/base.h>

/** Why code that was worth compiling could not be compiled, loaded or cached for a job, with the remedy. NULL if that
 *  has not happened in this process. It tells of the latest case, on every rank that took part. Local. */
HW_API const char *hw_compiler_notice(void);

#endif

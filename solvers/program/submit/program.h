/* The program of `submit --exec`. */
#ifndef SOLVERS_PROGRAM_SUBMIT_PROGRAM_H
#define SOLVERS_PROGRAM_SUBMIT_PROGRAM_H

#include "program/submit/profile.h"

/** Set `*path`, for free(), to what the job should start for `name`, and refuse a launcher or what could not start.
 *
 *  As srun does, a name without a slash is looked for on the PATH and in `folder`, the working directory. The path is
 *  absolute, unless the site's modules or set-up may change the PATH: then the job does the search. */
hw_status program_find(const char *name, const char *folder, const profile *site, char **path);

/** Whether the file is an executable binary or script. */
bool program_is_at(const char *path);

#endif

/* A site's defaults for batch jobs, in the syntax of a run file. config/site.ini is an example. */
#ifndef SOLVERS_PROGRAM_SUBMIT_PROFILE_H
#define SOLVERS_PROGRAM_SUBMIT_PROFILE_H

#include "program/run_file/run_file.h"

extern const run_key profile_keys[];

/** Text is NULL, and a number 0, where the site sets nothing. */
typedef struct {
    char *path; /**< NULL if there is no profile. */
    run_file *file;
    const char *partition, *account, *qos, *constraint, *time;
    int ranks_per_node, threads;
    long warning_seconds;
    const char *pmi; /**< Never NULL. */
    const char *setup;
    char **options, **modules; /**< Each ends with NULL. */
} profile;

/** Read `path`, or if that is NULL the first that exists of $HALOWAVE_PROFILE, the user's and that of the installation
 *  which holds `program`. Release the profile after a failure too. */
hw_status profile_read(const char *path, const char *program, profile *self);
void profile_release(profile *self);

#endif

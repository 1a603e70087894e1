/* mpiexec's command line. */
#ifndef MPIEXEC_OPTIONS_H
#define MPIEXEC_OPTIONS_H

#include <stdbool.h>

enum { RANK_LIMIT = 1000000, NODE_RANK_LIMIT = 4096 };

/** One part of `A : B`. */
typedef struct {
    int ranks;
    char **command;        /* ends with NULL */
    char **variables;      /* names and values in turn; ends with NULL */
    const char *directory; /* or NULL */
} application;

typedef struct {
    application *applications;
    int application_count;
    int ranks;
    bool ranks_given;
    int ranks_per_node; /* or 0 */
    bool cyclic;        /* the nodes take ranks in turn */
    char *hosts;        /* those of all -host options, with commas; or NULL */
    int host_lists;     /* how many such options there were */
    bool label;
    bool bind;
    char **words; /* the storage behind `variables` */
} launch_options;

/** Exits after --help, --version or a mistake. Variables that are meant for all ranks go into this process's
 *  environment. The result points into `argv`, in which each ":" becomes NULL. */
launch_options options_parse(char **argv);

void options_free(launch_options *options);

#endif

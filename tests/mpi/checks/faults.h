/* Programs for two ranks, each in a faulty form and as its correct twin. A comment that starts with "finding" stands
 * above each line that a report must name, and holds the report's kind and words that it must contain. "and here" marks
 * the second line of a race. test_checks.py reads them. */
#ifndef TESTS_MPI_CHECKS_FAULTS_H
#define TESTS_MPI_CHECKS_FAULTS_H

#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

typedef struct fault {
    const char *name;
    void (*run)(void);
} fault;

extern int rank, other;
extern bool faulty;
extern const char *program; /* a file that exists */

void add_fault(fault added);

/** Begins a program's definition. */
#define FAULT(name)                                           \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        add_fault((fault){#name, name});                      \
    }                                                         \
    static void name(void)

#endif

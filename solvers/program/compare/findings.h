/* What halowave compare finds: tables of numbers, which are printed, stored and drawn. Only rank 0 keeps them. */
#ifndef SOLVERS_PROGRAM_COMPARE_FINDINGS_H
#define SOLVERS_PROGRAM_COMPARE_FINDINGS_H

#include "program/report.h"

#include <halowave/output.h>
#include <halowave/reader.h>
#include <stdbool.h>

enum { FINDINGS_TABLES = 6, FINDINGS_COLUMNS = 20 };

typedef struct {
    const char *name;
    bool whole;
    const char *const *words; /**< Optional, and ends with NULL: what the values 0, 1, 2... stand for. */
} findings_column;

/** One table, whose columns are the datasets of a group. A *schema* is FINDINGS_TABLES of these. The first lists the
 *  trials, and those that are left over are zeros, as are the columns. */
typedef struct {
    const char *group;
    findings_column columns[FINDINGS_COLUMNS + 1];
} findings_table;

typedef double findings_row[FINDINGS_COLUMNS];

/** Start from zeros. */
typedef struct {
    findings_row *rows[FINDINGS_TABLES];
    int count[FINDINGS_TABLES];
} findings;

/** A new row of zeros, valid until the next is added. */
double *findings_add(findings *found, int table);
void findings_release(findings *found);

/** Add a table's rows to a list, or the members of its one row to an object. */
void findings_report(const findings *found, const findings_table *schema, int table, report *parent, bool is_list);

/** The first table. */
hw_status findings_save_csv(const findings *found, const findings_table *schema, const char *path);

/** Declare, begin and write the output's datasets. Collective. */
hw_status findings_store(const findings *found, const findings_table *schema, MPI_Comm comm, hw_output *output);

bool findings_are_in(const hw_reader *file, const findings_table *schema);

/** Fails if a value stands for no word. Release the findings after a failure too. */
hw_status findings_load(const hw_reader *file, const findings_table *schema, findings *found);

/** The error for tables that something else has changed. */
hw_status findings_refuse(const hw_reader *file);

#endif

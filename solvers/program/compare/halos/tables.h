/* The tables of a comparison of halos, and what is said and drawn of them. */
#ifndef SOLVERS_PROGRAM_COMPARE_HALOS_TABLES_H
#define SOLVERS_PROGRAM_COMPARE_HALOS_TABLES_H

#include "program/compare/findings.h"
#include "program/compare/rounds.h"

enum { HALO_TRIALS, HALO_CONDITIONS };

typedef enum { STUDY_HALOS, STUDY_STRONG, STUDY_WEAK } study_kind;
typedef enum { HALO_BLOCKING, HALO_OVERLAPPED, HALO_DEEP, HALO_SCHEDULES } halo_schedule;

extern const char *const halo_schedule_names[];

/* Trials come by study. Those of scaling come by schedule, and then by rising ranks. */
enum {
    ROW_STUDY,
    ROW_SCHEDULE,
    ROW_RANKS,
    ROW_THREADS,
    ROW_NODES,
    ROW_DEPTH,
    ROW_AUTO,
    ROW_CELLS,
    ROW_STEPS,
    ROW_ITERATIONS,
    ROW_SECONDS,
    ROW_SPREAD,
    ROW_RATE,
    ROW_SPEED_UP,
    ROW_EFFICIENCY,
    ROW_TIE,
    ROW_OVERSUBSCRIBED,
    ROW_SAME_BITS
};
enum { HALO_ROUNDS, HALO_LOAD, HALO_DIFFERENCE, HALO_TIME, HALO_WHOLE_RUN, HALO_STEP_KIND, HALO_CELLS /* 3 axes */ };

extern const findings_table halo_tables[FINDINGS_TABLES];

/** The time of a trial's step. */
time_range halo_row_time(const double *row);

/** The first trial of a study with this schedule, and how many follow it without a break. NULL if there is none. */
findings_row *halo_rows_of(const findings *found, study_kind study, halo_schedule schedule, int *count);

/** "step", or "iteration" for a steady solve. */
const char *halo_step_word(const findings *found);

/** The fastest trial on the same grid and ranks that is faster than this one beyond the noise, or NULL. */
const double *halo_row_beaten_by(const findings *found, const double *row);

/** Set each trial's rate, speed-up and efficiency, and whether it is unbeaten. */
void halo_tables_judge(findings *found);

/* verdicts.c, print.c and charts.c */

enum { MOST_VERDICTS = 16 };

/** Sentences, each for free(). */
typedef struct {
    char *texts[MOST_VERDICTS];
    int count;
} verdicts;

/** Takes the text over. */
void verdicts_add(verdicts *said, char *text);
void verdicts_release(verdicts *said);

/** Add what the tables show. */
void verdicts_conclude(const findings *found, verdicts *said);

void halo_tables_print(const findings *found);
void halo_print_paragraph(const char *text);
hw_status halo_tables_draw(const findings *found, const char *path);

#endif

/* What a job must not inherit from the place where it is submitted. */
#ifndef SOLVERS_PROGRAM_SUBMIT_ENVIRONMENT_H
#define SOLVERS_PROGRAM_SUBMIT_ENVIRONMENT_H

/** Remove the variables that describe an enclosing job, step or MPI launch from this process's environment. Those by
 *  which a user or a site configures Slurm or PMIx stay. */
void environment_leave_job(void);

#endif

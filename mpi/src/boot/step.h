/* The Slurm step that this process runs in. A job inherits the environment in which it was submitted, which may be that
 * of another job's step or of a launcher's rank, so variables alone do not tell. mpiexec uses this file too.
 *
 * Where /proc hides the step's processes, the variables are taken at their word. */
#ifndef HWM_BOOT_STEP_H
#define HWM_BOOT_STEP_H

#include <stdbool.h>

/** The number of tasks that srun started; 0 outside Slurm, in a batch script and in the shell of salloc. */
long hwm_step_tasks(void);

/** Whether this process's task reads a terminal, as under srun --pty. */
bool hwm_step_has_terminal(void);

/** Like getenv, but NULL if Slurm already started the task with that value, so that no launcher inside it has set it.
 */
const char *hwm_launcher_variable(const char *name);

#endif

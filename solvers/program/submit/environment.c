/* sbatch copies its environment into the job, and srun takes the SLURM_ variables there for options. So the outer
 * job's tasks, memory and binding would shape the new job's step, and its ranks would look for the outer PMI server. */
#include "program/submit/environment.h"

#include "program/allocate.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Inside a job, Slurm's variables are too many and too changeable to list, so the settings are listed instead. */
static const char job_names[] = "@(SLURM_*|SLURMD_*|SRUN_*|SBATCH_MEM_BIND*)";
static const char launcher_names[] =
    "@(SLURM_CPUS_PER_TASK|SLURM_RESTART_COUNT|SLURM_STEP*|PMIX_*|"
    "PMI_@(FD|PORT|ID|JOBID|RANK|SIZE|LOCAL_*|UNIVERSE_SIZE|SPAWNED|CONTROL_PORT|SHARED_SECRET)|"
    "MPI_LOCAL@(NRANKS|RANKID)|HYDI_CONTROL_FD|OMPI_COMM_WORLD_*|OMPI_UNIVERSE_SIZE|OMPI_MCA_@(ess*|orte_*|pmix)|"
    "HALOWAVE_LAUNCHED|HALOWAVE_MPI_@(JOB|STEP|RANK|SIZE|APPLICATION|TERMINAL))";
static const char settings[] =
    "@(SLURM_@(CONF|CONF_SERVER|CLUSTERS|JWT|SACK_*|TIME_FORMAT|EXIT_ERROR|DEBUG_FLAGS|ROOT|HOME)|"
    "SLURM_PMIX_!(MAPPING_SERV|SRV_*)|PMIX_@(MCA_*|INSTALL_PREFIX|ROOT|HOME|DEBUG))";

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

void environment_leave_job(void)
{
    const bool in_job = getenv("SLURM_JOB_ID");
    char **kept = environ;
    for (char **entry = environ; *entry; entry++) {
        char *name = allocated(strndup(*entry, strcspn(*entry, "=")));
        const bool inherited = matches(launcher_names, name) || (in_job && matches(job_names, name));
        if (!inherited || matches(settings, name)) *kept++ = *entry;
        free(name);
    }
    *kept = NULL;
}

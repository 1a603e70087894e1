/* mpiexec: starts the ranks of a job and supervises them until they exit. */
#include "common.h"
#include "input.h"
#include "job.h"
#include "srun.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Otherwise a pipe or a memfd could get the number of a closed standard stream. */
static void fill_standard_descriptors(void)
{
    int descriptor;
    do descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

/* Lets a signal kill a launcher that is blocked on its reader. Signals that are already pending are discarded first, so
 * that a late one does not lose the ranks' last output and their status. */
static void become_interruptible(const sigset_t *signals)
{
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0) continue;
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    pthread_sigmask(SIG_UNBLOCK, &ending, NULL);
}

static int run_here(const launch_options *options)
{
    output *relay = output_create(options->ranks, options->label);
    job ranks;
    job_start(&ranks, options, relay);
    output_start(relay);
    input_start();
    job_supervise(&ranks);
    if (!output_drain(relay)) become_interruptible(&ranks.awaited);
    bool complete = output_finish(relay, ranks.failure_message);
    job_destroy(&ranks);
    return ranks.status || complete ? ranks.status : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc < 1) return EXIT_FAILURE;
    if (argc > 1 && strcmp(argv[1], TASK_OPTION) == 0) srun_become_rank(argv + 1);
    fill_standard_descriptors();
    char **words = allocate(argc + 1, sizeof *words); /* as given, since parsing cuts them up */
    for (int i = 0; i < argc; i++) words[i] = text_of("%s", argv[i]);
    allocation granted = allocation_find();
    launch_options options = options_parse(argv);
    placement place = placement_choose(&granted, &options);
    int status = place.nodes ? srun_run(&granted, &place, &options, words) : run_here(&options);
    options_free(&options);
    for (int i = 0; i < argc; i++) free(words[i]);
    free(words);
    return status;
}

/* mpiexec: starts the ranks of a job on this machine and supervises them until they exit. */
#include "input.h"
#include "job.h"

#include <fcntl.h>
#include <stdlib.h>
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

int main(int argc, char **argv)
{
    if (argc < 1) return EXIT_FAILURE;
    fill_standard_descriptors();
    launch_options options = options_parse(argv);
    output *relay = output_create(options.ranks, options.label);
    job ranks;
    job_start(&ranks, &options, relay);
    output_start(relay);
    input_start();
    job_supervise(&ranks);
    if (!output_drain(relay)) become_interruptible(&ranks.awaited);
    bool complete = output_finish(relay, ranks.failure_message);
    job_destroy(&ranks);
    options_free(&options);
    return ranks.status || complete ? ranks.status : EXIT_FAILURE;
}

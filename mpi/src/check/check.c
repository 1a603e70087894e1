/* The checker's start and end, and what it does at every call. */
#include "boot/boot.h"
#include "check/parts.h"
#include "check/stack_frames.h"
#include "check/variables.h"
#include "check/windows.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPORT_TIMEOUT_SECONDS = 5 };

static hwm_site initialisation;
static pid_t process; /* that must call MPI_Finalize; 0 once it has */

static void on_enter(const hwm_site *site, int depth)
{
    (void)depth;
    if (!process) return;
    hwm_frames_verify();
    hwm_windows_enter(site);
}

static void on_leave(const hwm_site *site, int depth, int error)
{
    (void)depth, (void)error;
    if (process) hwm_windows_leave(site);
}

/* Finding the line is not safe in a handler, but the process is about to die anyway, and the alarm ends it if the heap
 * is too damaged. On return the fault recurs, with its default action. */
static void on_bad_address(int signal_number, siginfo_t *fault, void *context)
{
    (void)context;
    if (hwm_observed_site().caller) {
        signal(SIGALRM, SIG_DFL);
        alarm(REPORT_TIMEOUT_SECONDS);
        hwm_report_one_of_many(hwm_rank_site_here(),
                               "it touched invalid memory at %p; check its buffers, counts and "
                               "datatypes, and those of pending operations",
                               fault->si_addr);
    }
    if (fault->si_code <= 0) raise(signal_number); /* sent by a process, so it would not recur */
}

static void catch_bad_addresses(void)
{
    struct sigaction action;
    if (sigaction(SIGSEGV, NULL, &action) || action.sa_handler != SIG_DFL) return;
    action = (struct sigaction){.sa_sigaction = on_bad_address, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
}

/* A destructor runs after the program's own exit handlers, which may finalise. */
__attribute__((destructor)) static void require_finalisation(void)
{
    if (process && process == getpid())
        hwm_die("%s: %s: the program ended without calling MPI_Finalize", hwm_site_text(0, initialisation.caller).text,
                initialisation.name);
}

/* A program that exits with a failure keeps its status, and gets no report about MPI_Finalize. */
static void skip_check_on_failure(int status, void *unused)
{
    (void)unused;
    if (status) process = 0;
}

void hwm_check_start(hwm_site init)
{
    static hwm_observer observer = {.enter = on_enter, .leave = on_leave};
    initialisation = init;
    process = getpid();
    hwm_cross_rank_checks = hwm_this_job.node_size == hwm_this_job.size;
    if (!hwm_cross_rank_checks && hwm_this_job.rank == 0)
        fputs("MPI: the job spans several nodes, so these checks are off: dependence on buffering, ready sends, type "
              "signatures, matching of collectives, unreceived messages, one-sided conflicts and what fences assert "
              "about other ranks and stores\n",
              stderr);
    hwm_messages_start(); /* first: a quicker rank's messages can arrive from here on */
    hwm_reports_start();
    hwm_windows_start();
    hwm_leaks_start();
    catch_bad_addresses();
    on_exit(skip_check_on_failure, NULL);
    hwm_observe(&observer);
}

void hwm_check_finalize(void)
{
    hwm_requests_report_lost();
    hwm_check_collective_order(&hwm_world, HWM_BLOCKING, 0);
    hwm_messages_report_unreceived();
    hwm_windows_stop();
    hwm_leaks_report();
    hwm_requests_stop();
    hwm_variables_stop();
    process = 0;
}

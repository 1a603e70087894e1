/* The checker's start and end, and the end of its process. */
#include "boot/boot.h"
#include "check/buffering.h"
#include "check/calls.h"
#include "check/instrumentation.h"
#include "check/node_state.h"
#include "check/order.h"
#include "check/parts.h"
#include "check/variables.h"
#include "coll/coll.h"
#include "p2p/p2p.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPORT_TIMEOUT_SECONDS = 5 };

static hwm_site initialisation;
static pid_t process; /* a child of a fork is not checked */
static bool finalized, status_changed;
static int program_status; /* once it exits */

/* Finding the line is not safe in a handler, but the process is about to die anyway, and the alarm ends it if the heap
 * is too damaged. On return the fault recurs, with its default action. */
static void on_bad_address(int signal_number, siginfo_t *fault, void *context)
{
    (void)context;
    if (hwm_observed_site().caller) {
        signal(SIGALRM, SIG_DFL);
        alarm(REPORT_TIMEOUT_SECONDS);
        HWM_REPORT(HWM_FINDING_CRASH, hwm_rank_site_here(), HWM_NO_SITE,
                   "it touched invalid memory at %p; check its buffers, counts and "
                   "datatypes, and those of pending operations",
                   fault->si_addr);
    }
    hwm_boot_await_reports();
    if (fault->si_code <= 0) raise(signal_number); /* sent by a process, so it would not recur */
}

static void catch_bad_addresses(void)
{
    struct sigaction action;
    if (sigaction(SIGSEGV, NULL, &action) || action.sa_handler != SIG_DFL) return;
    action = (struct sigaction){.sa_sigaction = on_bad_address, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
}

/* A destructor runs after the program's own exit handlers, which may finalise. A program that exits with a failure
 * keeps its status, and gets no report about MPI_Finalize. */
__attribute__((destructor)) static void check_end(void)
{
    if (process != getpid() || program_status) return;
    if (!finalized) {
        hwm_order_flush();
        HWM_REPORT_FATAL(HWM_FINDING_UNFINISHED, hwm_rank_site_of(initialisation), HWM_NO_SITE,
                         "the program ended without calling MPI_Finalize or MPI_Session_finalize");
    }
    if (!hwm_has_findings() || status_changed) return;
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

/* Within a handler, glibc's exit goes on with the remaining ones, and with the destructors. */
static void change_exit_status(int status, void *unused)
{
    (void)unused;
    program_status = status;
    status_changed = !status && process == getpid() && hwm_has_findings();
    if (status_changed) exit(EXIT_FAILURE);
}

void hwm_check_start(hwm_site init)
{
    initialisation = init;
    process = getpid();
    hwm_cross_rank_checks = hwm_this_job.node_size == hwm_this_job.size;
    if (!hwm_cross_rank_checks && hwm_this_job.rank == 0)
        fputs("MPI: the job spans several nodes, so these checks are off: dependence on buffering, ready sends, type "
              "signatures, matching of collectives, unreceived messages, races on windows, attached memory, and what "
              "fences assert about other ranks and stores\n",
              stderr);
    hwm_node_checks_start();
    hwm_order_start(hwm_instrumentation_flush);
    hwm_instrumentation_start();
    hwm_messages_start();
    hwm_holds_start();
    hwm_leaks_start();
    catch_bad_addresses();
    on_exit(change_exit_status, NULL);
    hwm_calls_start();
    /* Every rank must be ready before any sends a message with piggyback data. */
    if (hwm_cross_rank_checks) hwm_barrier(&hwm_world);
}

void hwm_check_finalize(void)
{
    hwm_requests_report_lost();
    hwm_p2p_any_rank(false); /* after which every message has been sent */
    hwm_messages_report_unreceived();
    hwm_windows_stop();
    hwm_leaks_report();
    hwm_instrumentation_stop();
    hwm_calls_stop();
    hwm_holds_stop();
    hwm_requests_stop();
    hwm_variables_stop();
    finalized = true;
}

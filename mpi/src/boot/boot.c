#include "boot/boot.h"

#include "boot/foreign.h"
#include "boot/job_table.h"
#include "boot/srun.h"
#include "boot/step.h"
#include "boot/watchdog.h"
#include "util/base.h"
#include "util/futex.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

hwm_job hwm_this_job;

static hwm_job_table *table;
static pid_t launcher_pid;
static bool tried_joining;
static const hwm_pmi *pmi; /* while connected to srun */

static _Noreturn void fail_start(const char *reason, const char *detail)
{
    fprintf(stderr, "%s: cannot start MPI: %s: %s\n", program_invocation_short_name, reason, detail);
    hwm_boot_abort(EXIT_FAILURE);
}

static bool has_inode(int descriptor, unsigned long long inode)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_ino == inode;
}

/* A wrapper between mpiexec and the program, such as Python's subprocess, may have closed what was inherited. */
static int launcher_file(int launcher, int descriptor, unsigned long long inode)
{
    if (has_inode(descriptor, inode) && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0) return descriptor;
    int reopened = hwm_job_table_reopen(launcher, descriptor, inode);
    if (reopened < 0)
        fail_start("the mpiexec that " HWM_JOB_VARIABLE " names is out of reach", "unset it to run as a single rank");
    return reopened;
}

/* False if the slot is taken: this process was then started by a rank, whose environment it merely inherits. */
static bool join_launcher(const char *address)
{
    int launcher, table_file, memory, rank;
    unsigned long long table_inode, memory_inode;
    tried_joining = true;
    if (sscanf(address, "%d %d %llu %d %llu %d", &launcher, &table_file, &table_inode, &memory, &memory_inode, &rank) !=
        6)
        fail_start(HWM_JOB_VARIABLE " is for mpiexec to set", address);
    table_file = launcher_file(launcher, table_file, table_inode);
    if (!hwm_job_table_lock_slot(table_file, rank)) {
        close(table_file);
        return false;
    }
    hwm_job_table *shared =
        mmap(NULL, lseek(table_file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, table_file, 0);
    if (shared == MAP_FAILED) fail_start("mmap", strerror(errno));
    if (shared->version != HWM_JOB_TABLE_VERSION)
        fail_start("mpiexec is from another version of halowave", "use the one that came with this program's library");
    table = shared;
    launcher_pid = launcher;
    hwm_this_job.rank = rank;
    hwm_this_job.memory = launcher_file(launcher, memory, memory_inode);
    return true;
}

static void start_alone(void)
{
    table = hwm_job_table_create(1, NULL);
    if (!table) fail_start("mmap", strerror(errno));
    hwm_this_job.memory = memfd_create("halowave-memory", MFD_CLOEXEC);
    if (hwm_this_job.memory < 0) fail_start("memfd_create", strerror(errno));
}

/* Standard output is a pipe under mpiexec, so stdio would hold whole pages back and lose them in a crash. */
static void flush_output_by_lines(void)
{
    struct stat status;
    bool unbuffered = __fbufsize(stdout) == 1;
    if (unbuffered || fstat(STDOUT_FILENO, &status) || !S_ISFIFO(status.st_mode)) return;
    fflush(stdout);
    setvbuf(stdout, NULL, _IOLBF, 0);
}

static bool connect_to_srun(void)
{
    tried_joining = true;
    pmi = hwm_srun_connect();
    return pmi;
}

static void join_srun(void)
{
    table = hwm_srun_join(pmi);
    table->slots[hwm_this_job.node_rank].state = HWM_RANK_JOINED;
    hwm_this_job.application = (int)hwm_setting(HWM_APPLICATION_VARIABLE, 0, INT32_MAX);
    unsetenv(HWM_APPLICATION_VARIABLE); /* which is not for the jobs that this one submits */
    launcher_pid = getppid();           /* Slurm's daemon for this step and node, unless a wrapper is in between */
    flush_output_by_lines();
}

void hwm_boot_start(void)
{
    const char *address = hwm_launcher_variable(HWM_JOB_VARIABLE);
    if (!address) hwm_refuse_foreign_launcher();
    if (!address && connect_to_srun()) {
        join_srun();
        return;
    }
    if (address && join_launcher(address))
        flush_output_by_lines();
    else
        start_alone();
    hwm_rank_slot *slot = &table->slots[hwm_this_job.rank];
    if (atomic_exchange(&slot->state, HWM_RANK_JOINED) != HWM_RANK_NOT_JOINED)
        fail_start("this rank has already run an MPI program", "give each program its own mpiexec");
    hwm_this_job.size = hwm_this_job.node_size = table->size;
    hwm_this_job.node_rank = hwm_this_job.rank;
    hwm_this_job.application = slot->application;
    hwm_this_job.cores = table->cores;
}

void hwm_boot_finish(void)
{
    table->slots[hwm_this_job.node_rank].state = HWM_RANK_FINALIZED;
    if (!pmi) return;
    hwm_watchdog_stop();
    pmi->finish();
    pmi = NULL;
}

int hwm_boot_node(int rank)
{
    return hwm_rank_locations ? hwm_rank_locations[rank].node : 0;
}

int hwm_boot_node_rank(int rank)
{
    if (!hwm_rank_locations) return rank;
    return hwm_rank_locations[rank].node == hwm_rank_locations[hwm_this_job.rank].node
               ? hwm_rank_locations[rank].node_rank
               : -1;
}

void hwm_boot_allow_cma(void)
{
    if (launcher_pid) prctl(PR_SET_PTRACER, launcher_pid);
}

bool hwm_boot_put(const char *key, const void *value, size_t bytes)
{
    if (pmi) return bytes <= HWM_BOOT_VALUE_LIMIT && pmi->put(key, value, bytes);
    hwm_rank_slot *slot = &table->slots[hwm_this_job.rank];
    size_t key_bytes = strlen(key) + 1;
    if (slot->entry_count == HWM_BOOT_ENTRY_LIMIT || key_bytes > HWM_BOOT_KEY_LIMIT || bytes > HWM_BOOT_VALUE_LIMIT)
        return false;
    hwm_kvs_entry *entry = &slot->entries[slot->entry_count];
    memcpy(entry->key, key, key_bytes);
    memcpy(entry->value, value, bytes);
    entry->bytes = bytes;
    slot->entry_count++;
    return true;
}

void hwm_boot_fence(void)
{
    if (pmi) {
        if (!pmi->fence()) hwm_die("Slurm could not bring the ranks together: one of them, or a node, has failed");
        return;
    }
    static uint32_t goal;
    goal += table->size;
    uint32_t seen = ++table->arrivals;
    if (seen == goal) hwm_futex_wake_all(&table->arrivals);
    for (; seen < goal; seen = table->arrivals) hwm_futex_wait(&table->arrivals, seen, HWM_FUTEX_FOR_EVER);
}

bool hwm_boot_get(int rank, const char *key, void *value, size_t bytes)
{
    if (pmi) return pmi->get(rank, key, value, bytes);
    hwm_rank_slot *slot = &table->slots[rank];
    for (int i = slot->entry_count - 1; i >= 0; i--) {
        if (strcmp(slot->entries[i].key, key) != 0 || slot->entries[i].bytes != bytes) continue;
        memcpy(value, slot->entries[i].value, bytes);
        return true;
    }
    return false;
}

/* A failure before MPI_Init ends the job too. */
static void join_before_abort(void)
{
    const char *address = hwm_launcher_variable(HWM_JOB_VARIABLE);
    if (address && !tried_joining) join_launcher(address);
    if (!address && !tried_joining) connect_to_srun();
}

void hwm_boot_elect_reporter(void)
{
    enum { POLL_MICROSECONDS = 20000, MAX_POLLS = 500 };
    join_before_abort();
    pid_t reporter = 0;
    if (!table || atomic_compare_exchange_strong(&table->reporter, &reporter, getpid()) || reporter == getpid()) return;
    for (int polls = 0; polls < MAX_POLLS; polls++) {
        if (table->abort) hwm_boot_abort(table->abort & 0xff);
        usleep(POLL_MICROSECONDS);
    }
}

void hwm_boot_forbid_success(void)
{
    table->has_findings = true;
}

void hwm_boot_count_report(int change)
{
    table->open_reports += change;
}

void hwm_boot_await_reports(void)
{
    enum { POLL_MICROSECONDS = 1000, MAX_POLLS = 3000 };
    for (int polls = 0; table && table->open_reports && polls < MAX_POLLS; polls++) usleep(POLL_MICROSECONDS);
}

_Noreturn void hwm_boot_abort(int status)
{
    hwm_boot_await_reports();
    if (!status && table && table->has_findings) status = EXIT_FAILURE;
    /* A status has eight bits, and 256 must not turn into success. */
    int code = status && !(status & 0xff) ? EXIT_FAILURE : status & 0xff;
    join_before_abort();
    int none = 0;
    if (table) atomic_compare_exchange_strong(&table->abort, &none, HWM_JOB_ABORTED | code);
    /* Only now, since another thread may hold a stream for ever: the launcher then ends this rank too. */
    fflush(NULL);
    if (pmi) hwm_watchdog_abort(pmi, code);
    _exit(code);
}

void hwm_die(const char *format, ...)
{
    char text[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hwm_boot_elect_reporter();
    if (hwm_this_job.size > 0)
        fprintf(stderr, "MPI rank %d: %s\n", hwm_this_job.rank, text);
    else
        fprintf(stderr, "MPI: %s\n", text);
    hwm_boot_abort(EXIT_FAILURE);
}

void hwm_die_together(const char *format, ...)
{
    char text[700];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (hwm_this_job.rank != 0) sleep(10);
    hwm_die("%s", text);
}

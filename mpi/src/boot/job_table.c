#include "boot/job_table.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int allowed_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? (int)sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
}

hwm_job_table *hwm_job_table_create(int size, int *descriptor)
{
    size_t bytes = hwm_job_table_bytes(size);
    int file = -1;
    if (descriptor) {
        file = *descriptor = memfd_create("halowave-job-table", MFD_CLOEXEC);
        if (file < 0 || ftruncate(file, bytes)) return NULL;
    }
    hwm_job_table *table =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (descriptor ? 0 : MAP_ANONYMOUS), file, 0);
    if (table == MAP_FAILED) return NULL;
    table->version = HWM_JOB_TABLE_VERSION;
    table->size = size;
    table->cores = allowed_cores();
    return table;
}

int hwm_job_table_reopen(pid_t holder, int descriptor, ino_t inode)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", holder, descriptor);
    return stat(path, &status) || status.st_ino != inode ? -1 : open(path, O_RDWR | O_CLOEXEC);
}

/* A process owns a slot through a record lock on one byte, because the kernel releases those however the owner dies. */
static struct flock slot_lock(int rank)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1};
}

bool hwm_job_table_lock_slot(int descriptor, int rank)
{
    struct flock lock = slot_lock(rank);
    return fcntl(descriptor, F_SETLK, &lock) == 0;
}

pid_t hwm_job_table_slot_owner(int descriptor, int rank)
{
    struct flock lock = slot_lock(rank);
    return fcntl(descriptor, F_GETLK, &lock) || lock.l_type == F_UNLCK ? -1 : lock.l_pid;
}

#include "rma/typed_cma.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    RUN_LIMIT = 256,     /* in one system call */
    CALL_BYTES = 1 << 30 /* the kernel moves under 2 GiB at a time */
};

typedef struct {
    pid_t pid;
    bool writing;
    int failure; /* an errno */
    struct iovec local, runs[RUN_LIMIT];
    int run_count;
} batch;

static void submit(batch *copy)
{
    if (!copy->failure && copy->run_count) {
        ssize_t moved = (copy->writing ? process_vm_writev : process_vm_readv)(copy->pid, &copy->local, 1, copy->runs,
                                                                               copy->run_count, 0);
        if (moved != (ssize_t)copy->local.iov_len) copy->failure = moved < 0 ? errno : EFAULT;
    }
    copy->local = (struct iovec){hwm_displace(copy->local.iov_base, copy->local.iov_len), 0};
    copy->run_count = 0;
}

static void add_run(char *address, int64_t bytes, void *context)
{
    batch *copy = context;
    copy->runs[copy->run_count++] = (struct iovec){address, bytes};
    copy->local.iov_len += bytes;
    if (copy->run_count == RUN_LIMIT) submit(copy);
}

static int copy_stream(pid_t pid, hwm_span remote, int64_t position, void *local, int64_t bytes, bool writing)
{
    batch copy; /* not zeroed: the runs take a page */
    copy.pid = pid;
    copy.writing = writing;
    copy.failure = copy.run_count = 0;
    copy.local = (struct iovec){local, 0};
    for (int64_t done = 0; done < bytes; done += CALL_BYTES) {
        hwm_span_visit(remote, position + done, bytes - done < CALL_BYTES ? bytes - done : CALL_BYTES, add_run, &copy);
        submit(&copy);
    }
    return copy.failure;
}

int hwm_typed_cma_copy(pid_t pid, hwm_span remote, int64_t position, void *local, int64_t bytes, bool writing)
{
    int failure = copy_stream(pid, remote, position, local, bytes, writing);
    if (failure == ESRCH) {
        sleep(1); /* the launcher is about to end the job, and knows the cause */
        hwm_die("the target of a one-sided access, process %d, has died", pid);
    }
    if (!failure) return MPI_SUCCESS;
    return hwm_fail(failure == EFAULT ? MPI_ERR_RMA_RANGE : MPI_ERR_OTHER, "cannot %s the target's memory at %p: %s",
                    writing ? "write" : "read", (void *)hwm_span_start(remote), strerror(failure));
}

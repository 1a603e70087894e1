#include "transport/fabric/endpoint.h"

#include "boot/boot.h"
#include "transport/fabric/provider.h"
#include "util/clock.h"
#include "util/limits.h"
#include "util/timer_thread.h"

#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct fi_context2) <= offsetof(hwm_work_request, data), "a work request starts with a context");

enum { RXM_EAGER_BYTES = 16 << 10, DRAIN_NANOSECONDS = 1000000000 };

/* What a rank publishes. */
typedef struct address_record {
    char provider[32];
    char address[128];
    size_t frame_bytes;
} address_record;

static struct fi_info *provider;
static struct fid_fabric *fabric;
static struct fid_domain *domain;
static struct fid_av *addresses;
static struct fid_cq *queue;
static struct fid_ep *endpoint;
static address_record own_record;
static char description[128];
static int outstanding; /* work requests that the provider holds */

static const char *describe(ssize_t result)
{
    return hwm_libfabric.fi_strerror((int)-result);
}

static void require(int result, const char *call)
{
    if (result == 0) return;
    if (result == -FI_EMFILE)
        hwm_die_together("libfabric needs more than the %llu open files that ulimit -Hn allows",
                         hwm_soft_limit(RLIMIT_NOFILE));
    bool may_be_limit = result == -FI_ENOMEM && hwm_soft_limit(RLIMIT_MEMLOCK) != RLIM_INFINITY;
    hwm_die_together("libfabric's provider %s fails in %s: %s. %sFI_PROVIDER chooses another, and FI_LOG_LEVEL=warn "
                     "says more",
                     own_record.provider, call, describe(result),
                     may_be_limit ? "It may need more locked memory than ulimit -Hl allows. " : "");
}

static void open_objects(void)
{
    struct fi_av_attr table = {.type = provider->domain_attr->av_type, .count = hwm_this_job.size};
    struct fi_cq_attr completions = {.format = FI_CQ_FORMAT_MSG,
                                     .size = provider->tx_attr->size + provider->rx_attr->size};
    size_t length = sizeof own_record.address;
    require(hwm_libfabric.fi_fabric(provider->fabric_attr, &fabric, NULL), "fi_fabric");
    require(fi_domain(fabric, provider, &domain, NULL), "fi_domain");
    require(fi_av_open(domain, &table, &addresses, NULL), "fi_av_open");
    require(fi_cq_open(domain, &completions, &queue, NULL), "fi_cq_open");
    require(fi_endpoint(domain, provider, &endpoint, NULL), "fi_endpoint");
    require(fi_ep_bind(endpoint, &addresses->fid, 0), "fi_ep_bind");
    require(fi_ep_bind(endpoint, &queue->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind");
    require(fi_enable(endpoint), "fi_enable");
    require(fi_getname(&endpoint->fid, own_record.address, &length), "fi_getname");
}

hwm_endpoint_limits hwm_endpoint_open(void)
{
    /* Slurm hands down the soft limit of the login node, which is often far too low for RDMA. */
    hwm_limit_raise(RLIMIT_MEMLOCK, RLIM_INFINITY);
    sigset_t mask = hwm_signals_block();
    provider = hwm_provider_choose();
    snprintf(own_record.provider, sizeof own_record.provider, "%s", provider->fabric_attr->prov_name);
    snprintf(description, sizeof description, "%s on %s", own_record.provider, provider->domain_attr->name);
    open_objects();
    hwm_signals_restore(&mask);
    int mode = provider->domain_attr->mr_mode;
    return (hwm_endpoint_limits){
        .inject = provider->tx_attr->inject_size,
        .eager = provider->ep_attr->protocol == FI_PROTO_RXM ? RXM_EAGER_BYTES : SIZE_MAX,
        .message = provider->ep_attr->max_msg_size,
        .binds_memory = mode & FI_MR_LOCAL && mode & FI_MR_ENDPOINT,
        .uses_sockets = hwm_provider_uses_sockets(provider),
    };
}

const char *hwm_endpoint_description(void)
{
    return description;
}

void hwm_endpoint_publish(size_t frame_bytes)
{
    own_record.frame_bytes = frame_bytes;
    if (!hwm_boot_put("fabric", &own_record, sizeof own_record)) hwm_die("Slurm refuses this rank's network address");
}

void hwm_endpoint_cancel(hwm_work_request *work)
{
    fi_cancel(&endpoint->fid, work);
}

/* A send to a rank that has already exited may never complete. */
void hwm_endpoint_drain(void)
{
    hwm_completion ignored[HWM_MAX_COMPLETIONS];
    for (int64_t end = hwm_nanoseconds() + DRAIN_NANOSECONDS; outstanding > 0 && hwm_nanoseconds() < end;)
        hwm_endpoint_poll(ignored);
}

void hwm_endpoint_shutdown(void)
{
    fi_close(&endpoint->fid);
}

void hwm_endpoint_close(void)
{
    fi_close(&queue->fid);
    fi_close(&addresses->fid);
    fi_close(&domain->fid);
    fi_close(&fabric->fid);
    hwm_libfabric.fi_freeinfo(provider);
}

hwm_endpoint_peer hwm_endpoint_resolve(int world_rank)
{
    address_record theirs;
    fi_addr_t address;
    if (!hwm_boot_get(world_rank, "fabric", &theirs, sizeof theirs))
        hwm_die("Slurm does not have the network address of rank %d", world_rank);
    if (strcmp(theirs.provider, own_record.provider) != 0)
        hwm_die("libfabric chose the provider %s here but %s for rank %d. Set FI_PROVIDER to one that all nodes have",
                own_record.provider, theirs.provider, world_rank);
    if (fi_av_insert(addresses, theirs.address, 1, &address, 0, NULL) != 1)
        hwm_die("libfabric's provider %s does not accept the address of rank %d", own_record.provider, world_rank);
    return (hwm_endpoint_peer){address, theirs.frame_bytes};
}

static void warn_of_memory_limit(void)
{
    static bool warned;
    unsigned long long limit = hwm_soft_limit(RLIMIT_MEMLOCK);
    if (warned || hwm_this_job.rank != 0 || limit == RLIM_INFINITY) return;
    warned = true;
    fprintf(stderr,
            "MPI: the network needs more locked memory than the %llu KiB of ulimit -Hl, so messages take a slower way. "
            "Ask the site to make it unlimited\n",
            limit >> 10);
}

static int bind_to_endpoint(struct fid_mr *region)
{
    int result = fi_mr_bind(region, &endpoint->fid, 0);
    if (!result) result = fi_mr_enable(region);
    if (result) fi_close(&region->fid);
    return result;
}

/* Asking for FI_RECV would need memory that can be written. The cache of verbs needs that in any case. */
bool hwm_endpoint_register(void *data, size_t bytes, hwm_memory_use use, hwm_registration *memory)
{
    static uint32_t keys;
    int mode = provider->domain_attr->mr_mode;
    *memory = (hwm_registration){0};
    if (!(mode & FI_MR_LOCAL)) return true;
    uint64_t access = (use & HWM_FOR_SENDS ? FI_SEND : 0) | (use & HWM_FOR_RECEIVES ? FI_RECV : 0);
    struct fid_mr *region;
    int result = fi_mr_reg(domain, data, bytes, access, 0, ++keys, 0, &region, NULL);
    if (!result && mode & FI_MR_ENDPOINT) result = bind_to_endpoint(region);
    if (result == -FI_ENOMEM) warn_of_memory_limit();
    if (!result) *memory = (hwm_registration){region, fi_mr_desc(region)};
    return !result;
}

void hwm_endpoint_deregister(hwm_registration memory)
{
    if (memory.region) fi_close(&((struct fid_mr *)memory.region)->fid);
}

static hwm_post_result count_post(ssize_t result)
{
    outstanding += result == 0;
    return result == 0 ? HWM_POSTED : result == -FI_EAGAIN ? HWM_BUSY : HWM_REJECTED;
}

hwm_post_result hwm_endpoint_send(hwm_work_request *work, uint64_t address)
{
    void *descriptor = work->memory.descriptor;
    return count_post(work->tag ? fi_tsend(endpoint, work->data, work->bytes, descriptor, address, work->tag, work)
                                : fi_send(endpoint, work->data, work->bytes, descriptor, address, work));
}

bool hwm_endpoint_receive(hwm_work_request *work)
{
    void *data = work->data, *descriptor = work->memory.descriptor;
    return count_post(work->tag ? fi_trecv(endpoint, data, work->bytes, descriptor, FI_ADDR_UNSPEC, work->tag, 0, work)
                                : fi_recv(endpoint, data, work->bytes, descriptor, FI_ADDR_UNSPEC, work)) == HWM_POSTED;
}

bool hwm_endpoint_inject(const void *data, size_t bytes, uint64_t address)
{
    return fi_inject(endpoint, data, bytes, address) == 0;
}

static HWM_COLD int read_failure(ssize_t result, hwm_completion *completion)
{
    struct fi_cq_err_entry entry = {.err = (int)-result};
    if (result == -FI_EAVAIL && fi_cq_readerr(queue, &entry, 0) != 1) return 0;
    *completion = (hwm_completion){.work = entry.op_context, .failure = describe(-abs(entry.err))};
    outstanding -= entry.op_context != NULL;
    return 1;
}

int hwm_endpoint_poll(hwm_completion completions[HWM_MAX_COMPLETIONS])
{
    struct fi_cq_msg_entry entries[HWM_MAX_COMPLETIONS];
    ssize_t count = fi_cq_read(queue, entries, HWM_MAX_COMPLETIONS);
    if (count == -FI_EAGAIN || count == -FI_EINTR) return 0;
    if (count < 0) return read_failure(count, completions);
    for (int i = 0; i < count; i++) completions[i] = (hwm_completion){entries[i].op_context, entries[i].len, NULL};
    outstanding -= (int)count;
    return (int)count;
}

#include "transport/fabric/endpoint.h"

#include "boot/boot.h"
#include "util/library.h"
#include "util/timer_thread.h"

#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(sizeof(struct fi_context2) <= offsetof(hwm_work_request, data), "a work request starts with a context");

enum { RXM_EAGER_BYTES = 16 << 10 };

/* What a rank publishes. */
typedef struct address_record {
    char provider[32];
    char address[128];
} address_record;

/* The rest of the interface is inline, and calls through the objects that these return. */
static struct {
    HWM_FUNCTION_POINTER(fi_getinfo);
    HWM_FUNCTION_POINTER(fi_dupinfo);
    HWM_FUNCTION_POINTER(fi_freeinfo);
    HWM_FUNCTION_POINTER(fi_fabric);
    HWM_FUNCTION_POINTER(fi_strerror);
    HWM_FUNCTION_POINTER(fi_version);
} library;

static struct fi_info *provider;
static struct fid_fabric *fabric;
static struct fid_domain *domain;
static struct fid_av *addresses;
static struct fid_cq *queue;
static struct fid_ep *endpoint;
static address_record own_record;

/* These failures usually hit every rank, so give rank 0 time to report one and end the job. */
static void wait_for_rank_0_to_report(void)
{
    if (hwm_this_job.rank != 0) sleep(10);
}

static void require(int result, const char *call)
{
    if (result == 0) return;
    wait_for_rank_0_to_report();
    hwm_die("libfabric's provider %s fails in %s: %s. FI_PROVIDER chooses another, and FI_LOG_LEVEL=warn says more",
            own_record.provider, call, library.fi_strerror(-result));
}

static void load(void)
{
    /* Two providers' libraries would otherwise take over SIGSEGV, SIGINT and SIGTERM, even when unused. */
    setenv("IPATH_NO_BACKTRACE", "1", false);
    setenv("HFI_NO_BACKTRACE", "1", false);
    const hwm_symbol symbols[] = {HWM_SYMBOL(library, fi_getinfo),
                                  HWM_SYMBOL(library, fi_dupinfo),
                                  HWM_SYMBOL(library, fi_freeinfo),
                                  HWM_SYMBOL(library, fi_fabric),
                                  HWM_SYMBOL(library, fi_strerror),
                                  HWM_SYMBOL(library, fi_version),
                                  {0}};
    const char *failure = hwm_library_load("libfabric.so.1", symbols);
    if (!failure) return;
    wait_for_rank_0_to_report();
    hwm_die("a job on several nodes needs libfabric: %s", failure);
}

/* The modes are those that this file and its callers obey; libfabric leaves out a provider that needs any other.
 * No order is asked for, since frames are numbered. */
static void choose_provider(void)
{
    /* Over TCP, RxM adds a rendezvous of its own to every message of over 16 KiB, unless it is in pass-through mode.
     * That mode loses a completion's tag, which is not read here. Later versions reach TCP without RxM. */
    if (library.fi_version() == FI_VERSION(1, 17)) setenv("FI_OFI_RXM_ENABLE_PASSTHRU", "1", false);
    struct fi_info *hints = library.fi_dupinfo(NULL), *providers;
    if (!hints) hwm_die("out of memory");
    hints->caps = FI_MSG | FI_TAGGED | FI_REMOTE_COMM;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    int result = library.fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &providers);
    library.fi_freeinfo(hints);
    if (result) {
        const char *requested = getenv("FI_PROVIDER");
        wait_for_rank_0_to_report();
        hwm_die("libfabric has no provider of reliable datagrams between nodes (FI_PROVIDER is %s): %s. "
                "fi_info -t FI_EP_RDM lists what there is",
                requested ? requested : "not set", library.fi_strerror(-result));
    }
    provider = library.fi_dupinfo(providers);
    if (!provider) hwm_die("out of memory");
    library.fi_freeinfo(providers);
    snprintf(own_record.provider, sizeof own_record.provider, "%s", provider->fabric_attr->prov_name);
}

static void open_objects(void)
{
    struct fi_av_attr table = {.type = provider->domain_attr->av_type, .count = hwm_this_job.size};
    struct fi_cq_attr completions = {.format = FI_CQ_FORMAT_MSG,
                                     .size = provider->tx_attr->size + provider->rx_attr->size};
    size_t length = sizeof own_record.address;
    require(library.fi_fabric(provider->fabric_attr, &fabric, NULL), "fi_fabric");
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
    sigset_t mask = hwm_signals_block();
    load();
    choose_provider();
    open_objects();
    hwm_signals_restore(&mask);
    if (!hwm_boot_put("fabric", &own_record, sizeof own_record)) hwm_die("Slurm refuses this rank's network address");
    return (hwm_endpoint_limits){
        .inject = provider->tx_attr->inject_size,
        .eager = provider->ep_attr->protocol == FI_PROTO_RXM ? RXM_EAGER_BYTES : SIZE_MAX,
        .message = provider->ep_attr->max_msg_size,
        .must_register = provider->domain_attr->mr_mode & FI_MR_LOCAL,
    };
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
    library.fi_freeinfo(provider);
}

uint64_t hwm_endpoint_resolve(int world_rank)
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
    return address;
}

hwm_registration hwm_endpoint_register(void *data, size_t bytes)
{
    static uint32_t keys;
    struct fid_mr *region;
    int result = fi_mr_reg(domain, data, bytes, FI_SEND | FI_RECV, 0, ++keys, 0, &region, NULL);
    if (!result && provider->domain_attr->mr_mode & FI_MR_ENDPOINT) {
        result = fi_mr_bind(region, &endpoint->fid, 0);
        if (!result) result = fi_mr_enable(region);
    }
    if (result)
        hwm_die("libfabric's provider %s cannot register %zu bytes: %s. Check ulimit -l", own_record.provider, bytes,
                library.fi_strerror(-result));
    return (hwm_registration){region, fi_mr_desc(region)};
}

void hwm_endpoint_deregister(hwm_registration memory)
{
    if (memory.region) fi_close(&((struct fid_mr *)memory.region)->fid);
}

/* A permanent failure looks like a busy provider, so the caller retries until the monitor's timeout. */
bool hwm_endpoint_send(hwm_work_request *work, uint64_t address)
{
    void *descriptor = work->memory.descriptor;
    return (work->tag ? fi_tsend(endpoint, work->data, work->bytes, descriptor, address, work->tag, work)
                      : fi_send(endpoint, work->data, work->bytes, descriptor, address, work)) == 0;
}

bool hwm_endpoint_receive(hwm_work_request *work)
{
    void *data = work->data, *descriptor = work->memory.descriptor;
    return (work->tag ? fi_trecv(endpoint, data, work->bytes, descriptor, FI_ADDR_UNSPEC, work->tag, 0, work)
                      : fi_recv(endpoint, data, work->bytes, descriptor, FI_ADDR_UNSPEC, work)) == 0;
}

bool hwm_endpoint_inject(const void *data, size_t bytes, uint64_t address)
{
    return fi_inject(endpoint, data, bytes, address) == 0;
}

static HWM_COLD int read_failure(ssize_t result, hwm_completion *completion)
{
    struct fi_cq_err_entry entry = {.err = (int)-result};
    if (result == -FI_EAVAIL && fi_cq_readerr(queue, &entry, 0) != 1) return 0;
    *completion = (hwm_completion){.work = entry.op_context, .failure = library.fi_strerror(abs(entry.err))};
    return 1;
}

int hwm_endpoint_poll(hwm_completion completions[HWM_MAX_COMPLETIONS])
{
    struct fi_cq_msg_entry entries[HWM_MAX_COMPLETIONS];
    ssize_t count = fi_cq_read(queue, entries, HWM_MAX_COMPLETIONS);
    if (count == -FI_EAGAIN || count == -FI_EINTR) return 0;
    if (count < 0) return read_failure(count, completions);
    for (int i = 0; i < count; i++) completions[i] = (hwm_completion){entries[i].op_context, entries[i].len, NULL};
    return (int)count;
}

/* A libfabric.so.1 that moves data through the real one's TCP, but has the demands of RDMA hardware, and aborts where a
 * rule of fi_mr(3) or fi_endpoint(3) is broken. STRICT_PROVIDER names what it imitates:
 *
 *   verbs  Memory must be registered, within ulimit -l. Its cache registers all memory for writing.
 *   efa    The same, but memory need be writable only for FI_RECV.
 *   bound  Like efa, and regions must be bound to the endpoint.
 *   cxi    Regions must be bound, but none is needed: it pins a buffer itself, or rejects the call.
 *
 * It has STRICT_CARDS cards, card0 and so on, on the PCI buses from 0xa0. Closing it prints what it did. */
#include <dlfcn.h>
#include <fcntl.h>
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define REQUIRE(rule) ((rule) ? (void)0 : (fprintf(stderr, "strict libfabric: broken: %s\n", #rule), abort()))
#define REAL(name) ((__typeof__(name) *)real_symbol(#name))

enum { MAX_POSTED = 1024, MAX_CARDS = 8 };

typedef struct region {
    struct fid_mr handle;
    const char *start;
    size_t bytes;
    uint64_t access;
    bool bound, enabled;
    int users;
} region;

static struct {
    void *context;
    region *memory;
} posted[MAX_POSTED];

static struct fi_info *real_provider;
static bool listed; /* later calls come from the real library, whose providers use its exported functions */
static size_t locked_bytes;
static int open_regions, bound_regions, direct_sends, refusals;

/* The real objects' tables, and the copies that replace them. */
static struct fi_ops_fabric real_fabric_ops, fabric_ops;
static struct fi_ops_domain real_domain_ops, domain_ops;
static struct fi_ops real_domain_base, domain_base, real_endpoint_base, endpoint_base;
static struct fi_ops_msg real_messages, messages;
static struct fi_ops_tagged real_tagged, tagged;
static struct fi_ops_cq real_queue_ops, queue_ops;

static void *real_symbol(const char *name)
{
    void *library = dlopen(REAL_LIBRARY, RTLD_LAZY);
    REQUIRE(library);
    return dlsym(library, name);
}

static bool imitates(const char *name)
{
    return strcmp(getenv("STRICT_PROVIDER"), name) == 0;
}

static int memory_mode(void)
{
    return imitates("cxi") ? FI_MR_ENDPOINT : imitates("bound") ? FI_MR_LOCAL | FI_MR_ENDPOINT : FI_MR_LOCAL;
}

/* Memory. */

/* The kernel copies a byte out and back, and says so if it may not. */
static bool is_writable(const void *start)
{
    int ends[2];
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0 && write(ends[1], start, 1) == 1);
    bool writable = read(ends[0], (void *)start, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return writable;
}

static int try_pinning(const void *start, size_t bytes, bool for_writing)
{
    struct rlimit limit;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    int result = locked_bytes + bytes > limit.rlim_cur ? -FI_ENOMEM
                 : for_writing && !is_writable(start)  ? -FI_EFAULT
                                                       : 0;
    refusals += result != 0;
    return result;
}

static int close_region(struct fid *handle)
{
    region *memory = (region *)handle;
    REQUIRE(memory->users == 0);
    locked_bytes -= memory->bytes;
    bound_regions -= memory->bound;
    open_regions--;
    free(memory);
    return 0;
}

static int bind_region(struct fid *handle, struct fid *endpoint, uint64_t flags)
{
    REQUIRE(memory_mode() & FI_MR_ENDPOINT && endpoint->fclass == FI_CLASS_EP && flags == 0);
    ((region *)handle)->bound = true;
    bound_regions++;
    return 0;
}

static int enable_region(struct fid *handle, int command, void *argument)
{
    REQUIRE(command == FI_ENABLE && !argument && ((region *)handle)->bound);
    ((region *)handle)->enabled = true;
    return 0;
}

static int register_region(struct fid *domain, const void *start, size_t bytes, uint64_t access, uint64_t offset,
                           uint64_t key, uint64_t flags, struct fid_mr **handle, void *context)
{
    static struct fi_ops base = {
        .size = sizeof base, .close = close_region, .bind = bind_region, .control = enable_region};
    REQUIRE(domain && bytes > 0 && offset == 0 && flags == 0);
    int result = try_pinning(start, bytes, access & FI_RECV || imitates("verbs"));
    if (result) return result;
    region *memory = malloc(sizeof *memory);
    *memory = (region){.handle = {{FI_CLASS_MR, context, &base}, memory, key},
                       .start = start,
                       .bytes = bytes,
                       .access = access,
                       .enabled = !(memory_mode() & FI_MR_ENDPOINT)};
    locked_bytes += bytes;
    open_regions++;
    *handle = &memory->handle;
    return 0;
}

/* Transfers. */

static void check_buffer(const char *start, size_t bytes, const region *memory, uint64_t access)
{
    REQUIRE(memory || !(memory_mode() & FI_MR_LOCAL));
    if (!memory) return;
    REQUIRE(memory->enabled && memory->access & access);
    REQUIRE(start >= memory->start && start + bytes <= memory->start + memory->bytes);
}

static int slot_of(const void *context)
{
    int slot = 0;
    while (slot < MAX_POSTED && posted[slot].context != context) slot++;
    REQUIRE(slot < MAX_POSTED);
    return slot;
}

static ssize_t note_post(ssize_t result, region *memory, void *context)
{
    if (result || !memory) return result;
    int slot = slot_of(NULL);
    posted[slot].context = context;
    posted[slot].memory = memory;
    memory->users++;
    return 0;
}

static void note_end(const void *context)
{
    if (!context || !(memory_mode() & FI_MR_LOCAL)) return;
    int slot = slot_of(context);
    posted[slot].memory->users--;
    posted[slot].context = NULL;
}

static ssize_t send_message(struct fid_ep *endpoint, const void *start, size_t bytes, void *memory, fi_addr_t peer,
                            void *context)
{
    check_buffer(start, bytes, memory, FI_SEND);
    return note_post(real_messages.send(endpoint, start, bytes, NULL, peer, context), memory, context);
}

static ssize_t receive_message(struct fid_ep *endpoint, void *start, size_t bytes, void *memory, fi_addr_t peer,
                               void *context)
{
    check_buffer(start, bytes, memory, FI_RECV);
    return note_post(real_messages.recv(endpoint, start, bytes, NULL, peer, context), memory, context);
}

static ssize_t send_tagged(struct fid_ep *endpoint, const void *start, size_t bytes, void *memory, fi_addr_t peer,
                           uint64_t tag, void *context)
{
    check_buffer(start, bytes, memory, FI_SEND);
    ssize_t result = memory || !bytes ? 0 : try_pinning(start, bytes, true);
    if (!result) result = real_tagged.send(endpoint, start, bytes, NULL, peer, tag, context);
    direct_sends += !result && bytes;
    return note_post(result, memory, context);
}

static ssize_t receive_tagged(struct fid_ep *endpoint, void *start, size_t bytes, void *memory, fi_addr_t peer,
                              uint64_t tag, uint64_t ignored, void *context)
{
    check_buffer(start, bytes, memory, FI_RECV);
    ssize_t result = memory ? 0 : try_pinning(start, bytes, true);
    if (!result) result = real_tagged.recv(endpoint, start, bytes, NULL, peer, tag, ignored, context);
    return note_post(result, memory, context);
}

static ssize_t read_completions(struct fid_cq *queue, void *entries, size_t most)
{
    ssize_t count = real_queue_ops.read(queue, entries, most);
    for (ssize_t i = 0; i < count; i++) note_end(((struct fi_cq_msg_entry *)entries)[i].op_context);
    return count;
}

static ssize_t read_error(struct fid_cq *queue, struct fi_cq_err_entry *entry, uint64_t flags)
{
    ssize_t count = real_queue_ops.readerr(queue, entry, flags);
    if (count == 1) note_end(entry->op_context);
    return count;
}

/* Objects. */

static int close_endpoint(struct fid *endpoint)
{
    REQUIRE(bound_regions == 0);
    for (int slot = 0; slot < MAX_POSTED; slot++) note_end(posted[slot].context);
    return real_endpoint_base.close(endpoint);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **result, void *context)
{
    REQUIRE(info && real_domain_ops.endpoint(domain, real_provider, result, context) == 0);
    struct fid_ep *endpoint = *result;
    endpoint_base = real_endpoint_base = *endpoint->fid.ops;
    messages = real_messages = *endpoint->msg;
    tagged = real_tagged = *endpoint->tagged;
    endpoint_base.close = close_endpoint;
    messages.send = send_message;
    messages.recv = receive_message;
    tagged.send = send_tagged;
    tagged.recv = receive_tagged;
    endpoint->fid.ops = &endpoint_base;
    endpoint->msg = &messages;
    endpoint->tagged = &tagged;
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes, struct fid_cq **queue, void *context)
{
    REQUIRE(attributes->format == FI_CQ_FORMAT_MSG && real_domain_ops.cq_open(domain, attributes, queue, context) == 0);
    queue_ops = real_queue_ops = *(*queue)->ops;
    queue_ops.read = read_completions;
    queue_ops.readerr = read_error;
    (*queue)->ops = &queue_ops;
    return 0;
}

static int close_domain(struct fid *domain)
{
    REQUIRE(open_regions == 0);
    printf("strict libfabric: %d direct sends, %d refusals\n", direct_sends, refusals);
    return real_domain_base.close(domain);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **result, void *context)
{
    static struct fi_ops_mr memory_ops = {.size = sizeof memory_ops, .reg = register_region};
    REQUIRE(info && real_fabric_ops.domain(fabric, real_provider, result, context) == 0);
    struct fid_domain *domain = *result;
    domain_base = real_domain_base = *domain->fid.ops;
    domain_ops = real_domain_ops = *domain->ops;
    domain_base.close = close_domain;
    domain_ops.endpoint = open_endpoint;
    domain_ops.cq_open = open_queue;
    domain->fid.ops = &domain_base;
    domain->ops = &domain_ops;
    domain->mr = &memory_ops;
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attributes, struct fid_fabric **fabric, void *context)
{
    if (!imitates(attributes->prov_name)) return REAL(fi_fabric)(attributes, fabric, context);
    REQUIRE(REAL(fi_fabric)(real_provider->fabric_attr, fabric, context) == 0);
    fabric_ops = real_fabric_ops = *(*fabric)->ops;
    fabric_ops.domain = open_domain;
    (*fabric)->ops = &fabric_ops;
    return 0;
}

/* All copies of a card's description share one device, which is never freed. */
static int copy_device(struct fid *device, int command, void *copy)
{
    REQUIRE(command == FI_DUP);
    *(struct fid **)copy = device;
    return 0;
}

static int close_device(struct fid *device)
{
    (void)device;
    return 0;
}

static struct fi_info *imitate_card(int number, struct fi_info *next)
{
    static struct fi_ops base = {.size = sizeof base, .close = close_device, .control = copy_device};
    static struct fid_nic devices[MAX_CARDS];
    static struct fi_bus_attr buses[MAX_CARDS];
    REQUIRE(number < MAX_CARDS);
    struct fi_info *card = fi_dupinfo(real_provider);
    free(card->fabric_attr->prov_name);
    free(card->domain_attr->name);
    card->fabric_attr->prov_name = strdup(getenv("STRICT_PROVIDER"));
    REQUIRE(asprintf(&card->domain_attr->name, "card%d", number) > 0);
    card->domain_attr->mr_mode = memory_mode();
    if (!imitates("verbs")) card->addr_format = FI_FORMAT_UNSPEC;
    buses[number] = (struct fi_bus_attr){FI_BUS_PCI, {{.bus_id = 0xa0 + number}}};
    devices[number] = (struct fid_nic){.fid.ops = &base, .bus_attr = &buses[number]};
    card->nic = &devices[number];
    card->next = next;
    return card;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags, const struct fi_info *hints,
               struct fi_info **info)
{
    if (listed) return REAL(fi_getinfo)(version, node, service, flags, hints, info);
    listed = true;
    REQUIRE((hints->domain_attr->mr_mode & memory_mode()) == memory_mode());
    REQUIRE(REAL(fi_getinfo)(version, node, service, flags, hints, &real_provider) == 0);
    const char *cards = getenv("STRICT_CARDS");
    *info = NULL;
    for (int number = cards ? (int)strtol(cards, NULL, 10) : 1; number-- > 0;) *info = imitate_card(number, *info);
    return 0;
}

struct fi_info *fi_dupinfo(const struct fi_info *info)
{
    return REAL(fi_dupinfo)(info);
}

void fi_freeinfo(struct fi_info *info)
{
    REAL(fi_freeinfo)(info);
}

const char *fi_strerror(int errnum)
{
    return REAL(fi_strerror)(errnum);
}

uint32_t fi_version(void)
{
    return REAL(fi_version)();
}

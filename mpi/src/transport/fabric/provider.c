#include "transport/fabric/provider.h"

#include "boot/boot.h"
#include "transport/fabric/cards.h"
#include "transport/fabric/spread.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>

#define CARDS_VARIABLE "HALOWAVE_MPI_CARDS"

/* libfabric lists each provider once for each card and kind of address, the best first. It calls a card a domain. */
typedef struct card_list {
    const struct fi_info *cards[HWM_MAX_CARDS];
    int count;
} card_list;

hwm_libfabric_calls hwm_libfabric;

static void load(void)
{
    /* Two providers' libraries would otherwise take over SIGSEGV, SIGINT and SIGTERM, even when unused. */
    setenv("IPATH_NO_BACKTRACE", "1", false);
    setenv("HFI_NO_BACKTRACE", "1", false);
    const hwm_symbol symbols[] = {HWM_SYMBOL(hwm_libfabric, fi_getinfo),
                                  HWM_SYMBOL(hwm_libfabric, fi_dupinfo),
                                  HWM_SYMBOL(hwm_libfabric, fi_freeinfo),
                                  HWM_SYMBOL(hwm_libfabric, fi_fabric),
                                  HWM_SYMBOL(hwm_libfabric, fi_strerror),
                                  HWM_SYMBOL(hwm_libfabric, fi_version),
                                  {0}};
    const char *failure = hwm_library_load("libfabric.so.1", symbols);
    if (failure) hwm_die_together("a job on several nodes needs libfabric: %s", failure);
}

/* The modes are those that the transport obeys; libfabric leaves out a provider that needs any other.
 * No order is asked for, since frames are numbered. */
static struct fi_info *list_providers(void)
{
    /* Over TCP, RxM adds a rendezvous of its own to every message of over 16 KiB, unless it is in pass-through mode.
     * That mode loses a completion's tag, which is not read here. Later versions reach TCP without RxM. */
    if (hwm_libfabric.fi_version() == FI_VERSION(1, 17)) setenv("FI_OFI_RXM_ENABLE_PASSTHRU", "1", false);
    struct fi_info *hints = hwm_libfabric.fi_dupinfo(NULL), *providers;
    if (!hints) hwm_die("out of memory");
    hints->caps = FI_MSG | FI_TAGGED | FI_REMOTE_COMM;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    int result = hwm_libfabric.fi_getinfo(FI_VERSION(1, 9), NULL, NULL, 0, hints, &providers);
    hwm_libfabric.fi_freeinfo(hints);
    const char *requested = getenv("FI_PROVIDER");
    if (result)
        hwm_die_together("libfabric has no provider of reliable datagrams between nodes (FI_PROVIDER is %s): %s. "
                         "fi_info -t FI_EP_RDM lists what there is",
                         requested ? requested : "not set", hwm_libfabric.fi_strerror(-result));
    return providers;
}

/* `name` may go on with a utility provider, as in "tcp;ofi_rxm". */
static bool has_core(const char *name, const char *core)
{
    return strcspn(name, ";") == strlen(core) && strncmp(name, core, strlen(core)) == 0;
}

static bool is_on_sockets(const char *name)
{
    return has_core(name, "tcp") || has_core(name, "net") || has_core(name, "udp") || has_core(name, "sockets");
}

bool hwm_provider_uses_sockets(const struct fi_info *provider)
{
    return is_on_sockets(provider->fabric_attr->prov_name);
}

static bool is_same_kind(const struct fi_info *one, const struct fi_info *other)
{
    return strcmp(one->fabric_attr->prov_name, other->fabric_attr->prov_name) == 0 &&
           one->addr_format == other->addr_format && one->ep_attr->protocol == other->ep_attr->protocol;
}

static const struct fi_link_attr *link_of(const struct fi_info *card)
{
    static const struct fi_link_attr unknown;
    return card->nic && card->nic->link_attr ? card->nic->link_attr : &unknown;
}

/* A cluster has one EFA or Slingshot network. Separate InfiniBand networks often have the same default name, so cards
 * count as joined only by their IP subnet. Other providers spread ranks by themselves. */
static bool can_stand_in(const struct fi_info *card, const struct fi_info *first)
{
    const char *name = first->fabric_attr->prov_name;
    if (!is_same_kind(card, first) || strcmp(card->fabric_attr->name, first->fabric_attr->name) != 0) return false;
    if (link_of(card)->state == FI_LINK_DOWN || link_of(card)->speed < link_of(first)->speed) return false;
    if (has_core(name, "efa") || has_core(name, "cxi")) return true;
    bool has_ip = first->addr_format == FI_SOCKADDR_IN || first->addr_format == FI_SOCKADDR;
    return has_ip && hwm_cards_share_subnet(first->src_addr, card->src_addr);
}

/* verbs offers a card under a second name for its XRC transport. */
static bool is_listed(const card_list *list, const struct fi_info *card)
{
    for (int i = 0; i < list->count; i++) {
        const struct fi_info *other = list->cards[i];
        if (strcmp(card->domain_attr->name, other->domain_attr->name) == 0) return true;
        if (card->addr_format == FI_SOCKADDR_IN && card->src_addr && other->src_addr &&
            card->src_addrlen == other->src_addrlen && memcmp(card->src_addr, other->src_addr, card->src_addrlen) == 0)
            return true;
    }
    return false;
}

static card_list cards_joined_to(const struct fi_info *first)
{
    card_list list = {{first}, 1};
    for (const struct fi_info *card = first->next; card && list.count < HWM_MAX_CARDS; card = card->next)
        if (is_same_kind(card, first) && !is_listed(&list, card) && can_stand_in(card, first))
            list.cards[list.count++] = card;
    return list;
}

/* The first name decides the provider. */
static card_list cards_named(const struct fi_info *providers, const char *setting)
{
    card_list list = {.count = 0};
    char *names = hwm_copy_text(setting), *rest = names;
    for (char *name; (name = strsep(&rest, ","));) {
        const struct fi_info *card = providers;
        while (card && (strcmp(card->domain_attr->name, name) != 0 || (list.count && !is_same_kind(card, *list.cards))))
            card = card->next;
        if (!card)
            hwm_die_together(CARDS_VARIABLE " names '%s', but %s has no such card. fi_info -t FI_EP_RDM lists them as "
                                            "domains",
                             name, list.count ? list.cards[0]->fabric_attr->prov_name : "libfabric");
        if (list.count < HWM_MAX_CARDS && !is_listed(&list, card)) list.cards[list.count++] = card;
    }
    free(names);
    return list;
}

static cpu_set_t processors_next_to(const struct fi_info *card)
{
    char address[32] = "";
    const struct fi_bus_attr *bus = card->nic ? card->nic->bus_attr : NULL;
    if (bus && bus->bus_type == FI_BUS_PCI)
        snprintf(address, sizeof address, "%04x:%02x:%02x.%x", bus->attr.pci.domain_id, bus->attr.pci.bus_id,
                 bus->attr.pci.device_id, bus->attr.pci.function_id);
    return hwm_card_processors(address, card->domain_attr->name);
}

static const struct fi_info *card_of_this_rank(const card_list *list)
{
    if (list->count == 1) return list->cards[0];
    cpu_set_t near[HWM_MAX_CARDS];
    for (int i = 0; i < list->count; i++) near[i] = processors_next_to(list->cards[i]);
    return list->cards[hwm_spread_over_cards(near, list->count, hwm_boot_node_processors(), hwm_this_job.node_rank)];
}

/* All nodes must have the same provider, so rank 0 speaks for them. */
static void warn_of_unused_device(const struct fi_info *provider)
{
    const char *requested = getenv("FI_PROVIDER");
    char device[64];
    if (hwm_this_job.rank != 0 || !hwm_provider_uses_sockets(provider) || (requested && is_on_sockets(requested)) ||
        !hwm_find_rdma_card(device, sizeof device))
        return;
    fprintf(stderr,
            "MPI: the nodes talk through %s on %s, although they have the faster device %s. libfabric needs its "
            "provider for that (verbs, opx, efa or cxi), and verbs needs an IP address on the device; "
            "FI_LOG_LEVEL=info says more. FI_PROVIDER=tcp accepts the slower network without this warning\n",
            provider->fabric_attr->prov_name, provider->domain_attr->name, device);
}

struct fi_info *hwm_provider_choose(void)
{
    load();
    struct fi_info *providers = list_providers();
    const char *names = getenv(CARDS_VARIABLE);
    card_list list = names && *names ? cards_named(providers, names) : cards_joined_to(providers);
    struct fi_info *provider = hwm_libfabric.fi_dupinfo(card_of_this_rank(&list));
    if (!provider) hwm_die("out of memory");
    hwm_libfabric.fi_freeinfo(providers);
    warn_of_unused_device(provider);
    return provider;
}

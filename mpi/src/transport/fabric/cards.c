#include "transport/fabric/cards.h"

#include <glob.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netinet/in.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 1024 };

/* The first line of the file that the format names. Empty if there is none. */
HWM_PRINTF(2, 3) static char *read_line(char line[LINE_BYTES], const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LINE_BYTES, file)) *line = '\0';
    if (file) fclose(file);
    return line;
}

/* Subnets. Only IPv4 counts: every card has an IPv6 address in the same link-local subnet, joined or not. */

static in_addr_t ipv4_of(const struct sockaddr *address)
{
    return address && address->sa_family == AF_INET ? ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) : 0;
}

static const struct ifaddrs *interface_with(const struct ifaddrs *list, const struct sockaddr *address)
{
    enum { LINK_LOCAL = 169 << 8 | 254 };
    if (!ipv4_of(address) || ipv4_of(address) >> 16 == LINK_LOCAL) return NULL;
    while (list && ipv4_of(list->ifa_addr) != ipv4_of(address)) list = list->ifa_next;
    return list;
}

/* The kernel takes the larger of the two. */
static int64_t ip_setting(const char *interface, const char *name)
{
    char line[LINE_BYTES];
    long general = strtol(read_line(line, "/proc/sys/net/ipv4/conf/all/%s", name), NULL, 10);
    return hwm_max(general, strtol(read_line(line, "/proc/sys/net/ipv4/conf/%s/%s", interface, name), NULL, 10));
}

/* By default any card answers ARP for all of the node's addresses, so RDMA's connections come to the wrong one. And
 * strict reverse-path filtering drops what arrives on a card that the route back does not use. */
static bool receives_own_traffic(const struct ifaddrs *interface)
{
    int64_t arp_ignore = ip_setting(interface->ifa_name, "arp_ignore");
    return (arp_ignore == 1 || arp_ignore == 2) && ip_setting(interface->ifa_name, "rp_filter") != 1;
}

bool hwm_cards_share_subnet(const struct sockaddr *first, const struct sockaddr *second)
{
    struct ifaddrs *list;
    if (getifaddrs(&list)) return false;
    const struct ifaddrs *one = interface_with(list, first), *other = interface_with(list, second);
    bool shared = one && other && strcmp(one->ifa_name, other->ifa_name) != 0 &&
                  ipv4_of(one->ifa_netmask) == ipv4_of(other->ifa_netmask) &&
                  ((ipv4_of(first) ^ ipv4_of(second)) & ipv4_of(one->ifa_netmask)) == 0 && receives_own_traffic(one) &&
                  receives_own_traffic(other);
    freeifaddrs(list);
    return shared;
}

/* Locality. */

/* From a list such as "0-15,32-47". */
static cpu_set_t processors_in(char *list)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (char *range; (range = strsep(&list, ","));) {
        int first, last, numbers = sscanf(range, "%d-%d", &first, &last);
        if (numbers < 1) continue;
        for (int number = first; number <= (numbers == 2 ? last : first); number++) CPU_SET(number, &set);
    }
    return set;
}

cpu_set_t hwm_card_processors(const char *pci_address, const char *name)
{
    static const char *const classes[] = {"infiniband", "cxi", "net"};
    char line[LINE_BYTES];
    read_line(line, "/sys/bus/pci/devices/%s/local_cpulist", pci_address);
    for (size_t i = 0; !*line && i < sizeof classes / sizeof *classes; i++)
        read_line(line, "/sys/class/%s/%s/device/local_cpulist", classes[i], name);
    return processors_in(line);
}

/* Fast devices. */

/* Soft-RoCE and Soft-iWARP are no faster than TCP. */
static bool is_active_hardware(const char *port_state, const char *name)
{
    char line[LINE_BYTES];
    bool emulated = strncmp(name, "rxe", 3) == 0 || strncmp(name, "siw", 3) == 0;
    return !emulated && strstr(read_line(line, "%s", port_state), "ACTIVE");
}

static bool find_device(const char *folder, const char *pattern, bool has_ports, char *name, size_t capacity)
{
    char paths[PATH_MAX];
    snprintf(paths, sizeof paths, "%s%s", folder, pattern);
    glob_t matches;
    if (glob(paths, 0, NULL, &matches)) return false;
    bool found = false;
    for (size_t i = 0; !found && i < matches.gl_pathc; i++) {
        const char *device = matches.gl_pathv[i] + strlen(folder);
        snprintf(name, capacity, "%.*s", (int)strcspn(device, "/"), device);
        found = !has_ports || is_active_hardware(matches.gl_pathv[i], name);
    }
    globfree(&matches);
    return found;
}

bool hwm_find_rdma_card(char *name, size_t capacity)
{
    return find_device("/sys/class/infiniband/", "*/ports/*/state", true, name, capacity) ||
           find_device("/sys/class/cxi/", "cxi*", false, name, capacity);
}

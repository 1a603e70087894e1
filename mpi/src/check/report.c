#include "check/report.h"

#include "boot/boot.h"
#include "check/node_state.h"
#include "check/runs.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char anchor[] = "MPI";
static atomic_bool found;

hwm_rank_site hwm_rank_site_of(hwm_site site)
{
    return (hwm_rank_site){site.caller, (int32_t)((uintptr_t)site.name - (uintptr_t)anchor), hwm_this_job.rank};
}

hwm_rank_site hwm_rank_site_here(void)
{
    return hwm_rank_site_of(hwm_observed_site());
}

const char *hwm_rank_site_name(hwm_rank_site site)
{
    return (const char *)((uintptr_t)anchor + site.name);
}

bool hwm_rank_site_begins_with(hwm_rank_site site, const char *prefix)
{
    return strncmp(hwm_rank_site_name(site), prefix, strlen(prefix)) == 0;
}

/* Sites of other ranks arrive only where the job has one node. */
static hwm_report_text location_of(hwm_rank_site site)
{
    return hwm_site_text(site.rank == hwm_this_job.rank ? 0 : hwm_node_checks->ranks[site.rank].pid, site.caller);
}

hwm_report_text hwm_rank_site_text(hwm_rank_site site)
{
    hwm_report_text whole;
    int length = site.rank == hwm_this_job.rank ? 0 : sprintf(whole.text, "rank %d's ", site.rank);
    snprintf(whole.text + length, sizeof whole.text - length, "%.40s at %.250s", hwm_rank_site_name(site),
             location_of(site).text);
    return whole;
}

static uint64_t hash_of_line(hwm_rank_site site)
{
    if (!site.caller) return 0;
    hwm_report_text location = location_of(site);
    const char *function = strstr(location.text, " in "); /* a template's line has several */
    return hwm_checksum(location.text, function ? (size_t)(function - location.text) : strlen(location.text));
}

/* Addresses differ between ranks, and one line can have several, so the node compares lines. Those take milliseconds
 * to find, so each rank first compares addresses. */
bool hwm_report_begin(hwm_finding_kind kind, hwm_rank_site site, hwm_rank_site other, bool warning)
{
    static hwm_key_set seen;
    if (!hwm_looks_for(kind)) return false;
    if (!warning && !atomic_exchange(&found, true)) hwm_boot_forbid_success();
    uint64_t addresses[] = {kind, warning, (uintptr_t)site.caller, site.rank, (uintptr_t)other.caller, other.rank};
    if (!hwm_key_set_add(&seen, hwm_checksum(addresses, sizeof addresses))) return false;
    hwm_boot_count_report(1);
    uint64_t first = hash_of_line(site), second = hash_of_line(other);
    uint64_t lines[] = {kind, warning, first < second ? first : second, first < second ? second : first};
    if (hwm_key_set_add(&hwm_node_checks->findings, hwm_checksum(lines, sizeof lines))) return true;
    hwm_boot_count_report(-1);
    return false;
}

void hwm_report_end(hwm_finding_kind kind, hwm_rank_site site, bool warning, const char *format, ...)
{
    char text[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "MPI rank %d: %s: %s%s: %s [%s]\n", site.rank, location_of(site).text, warning ? "warning: " : "",
            hwm_rank_site_name(site), text, hwm_finding_names[kind]);
    hwm_boot_count_report(-1);
}

void hwm_report_stop(hwm_finding_kind kind)
{
    if (hwm_looks_for(kind)) hwm_boot_abort(EXIT_FAILURE);
}

bool hwm_has_findings(void)
{
    return found;
}

#include "util/check_kinds.h"

#include <stdio.h>
#include <string.h>

const char *const hwm_finding_names[HWM_FINDING_KINDS] = {
    [HWM_FINDING_BUFFERING] = "buffering",
    [HWM_FINDING_PENDING_BUFFER] = "pending-buffer",
    [HWM_FINDING_OVERLAP] = "overlap",
    [HWM_FINDING_STACK_FRAME] = "stack-frame",
    [HWM_FINDING_VARIABLE] = "variable",
    [HWM_FINDING_FREED_TYPE] = "freed-type",
    [HWM_FINDING_SIGNATURE] = "signature",
    [HWM_FINDING_READY_SEND] = "ready-send",
    [HWM_FINDING_COLLECTIVE] = "collective",
    [HWM_FINDING_UNFINISHED] = "unfinished",
    [HWM_FINDING_LEAK] = "leak",
    [HWM_FINDING_ASSERTION] = "assertion",
    [HWM_FINDING_UNATTACHED] = "unattached",
    [HWM_FINDING_CONFLICT] = "conflict",
    [HWM_FINDING_WINDOW_LOAD] = "window-load",
    [HWM_FINDING_WINDOW_STORE] = "window-store",
    [HWM_FINDING_CRASH] = "crash",
};

static int find(const char *name, size_t length)
{
    for (int kind = 0; kind < HWM_FINDING_KINDS; kind++)
        if (strlen(hwm_finding_names[kind]) == length && memcmp(hwm_finding_names[kind], name, length) == 0)
            return kind;
    return -1;
}

static hwm_kind_list refuse(const char *name, size_t length)
{
    enum { LONGEST_SHOWN = 40 };
    hwm_kind_list list = {0};
    int used = snprintf(list.error, sizeof list.error, "'%.*s' is not a kind of finding; the kinds are",
                        length < LONGEST_SHOWN ? (int)length : LONGEST_SHOWN, name);
    for (int kind = 0; kind < HWM_FINDING_KINDS; kind++)
        used +=
            snprintf(list.error + used, sizeof list.error - used, "%s %s", kind ? "," : "", hwm_finding_names[kind]);
    return list;
}

hwm_kind_list hwm_kind_list_parse(const char *text)
{
    static const char separators[] = ", ";
    hwm_kind_list list = {0};
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        int kind = find(text, length);
        if (kind < 0) return refuse(text, length);
        list.kinds |= 1U << kind;
    }
    return list;
}

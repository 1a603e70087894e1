/* The kinds of finding of mpiexec --check, by the names that reports show and that --check-skip takes. */
#ifndef HWM_UTIL_CHECK_KINDS_H
#define HWM_UTIL_CHECK_KINDS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum hwm_finding_kind {
    HWM_FINDING_BUFFERING,
    HWM_FINDING_PENDING_BUFFER,
    HWM_FINDING_OVERLAP,
    HWM_FINDING_STACK_FRAME,
    HWM_FINDING_VARIABLE,
    HWM_FINDING_FREED_TYPE,
    HWM_FINDING_SIGNATURE,
    HWM_FINDING_READY_SEND,
    HWM_FINDING_COLLECTIVE,
    HWM_FINDING_UNFINISHED,
    HWM_FINDING_LEAK,
    HWM_FINDING_ASSERTION,
    HWM_FINDING_UNATTACHED,
    HWM_FINDING_CONFLICT,
    HWM_FINDING_WINDOW_LOAD,
    HWM_FINDING_WINDOW_STORE,
    HWM_FINDING_CRASH,
    HWM_FINDING_KINDS
} hwm_finding_kind;

extern const char *const hwm_finding_names[HWM_FINDING_KINDS];

typedef struct hwm_kind_list {
    unsigned kinds;  /* one bit each */
    char error[400]; /* empty, or the unknown name and the list of known ones */
} hwm_kind_list;

/** Names with commas or spaces between them. */
hwm_kind_list hwm_kind_list_parse(const char *text);

#endif

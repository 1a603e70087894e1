/* Where in the program a call was made. */
#ifndef HWM_OBSERVE_SITE_H
#define HWM_OBSERVE_SITE_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct hwm_site {
    const char *name;   /* of the MPI function */
    const void *caller; /* its return address */
} hwm_site;

/** Text by value, so that `hwm_site_text(0, caller).text` can be an argument of printf. */
typedef struct hwm_report_text {
    char text[320];
} hwm_report_text;

/** A return address in a live process of this node, or with 0 in this one. It takes milliseconds, so it is for reports.
 *
 *      ring.c:17 in main           built with -g; a line of the user's, where a system header's was inlined
 *      ring+0x11c9 in main         without -g, or with no name if stripped; addr2line takes the offset
 *      ring+0x11c9                 without libdw */
hwm_report_text hwm_site_text(pid_t process, const void *caller);

/** Whether an address lies in this library's code. */
bool hwm_site_is_inside(const void *address);

/** `caller`, unless that lies in this library, in its Fortran bindings or in a function from a system header: then the
 *  innermost return address of this thread that does not. */
const void *hwm_site_outside(const void *caller);

#endif

/* A footprint is the user memory that one operation reads and writes. Until the operation completes, the program must
 * not change what it reads, and nothing else may touch what it writes. */
#ifndef HWM_CHECK_FOOTPRINT_H
#define HWM_CHECK_FOOTPRINT_H

#include "check/races.h"
#include "check/stack_frames.h"

typedef enum hwm_use { HWM_READ, HWM_WRITTEN, HWM_USES } hwm_use;

typedef struct hwm_footprint {
    struct hwm_footprint_part {
        hwm_interval hull;
        hwm_runs runs;
        hwm_frame_watch watch;
        uint64_t checksum;
        bool has_checksum; /* the memory must still match `checksum` at completion */
        struct hwm_footprint *footprint;
    } parts[HWM_USES];
    hwm_rank_site site;
    int references;
    bool one_sided;
    bool open;
    bool listed, watched;       /* other operations, and the hooks, see it */
    hwm_open_accesses accesses; /* to windows, which are done when it closes */

    /* One that a thread of a team has closed stays listed for the threads that do not know it yet. */
    hwm_link closed;
    hwm_stamp done;
} hwm_footprint;

/** An empty footprint of the current call, with one reference. */
hwm_footprint *hwm_footprint_create(void);

/** Add a buffer, and check its datatype and its variable. */
void hwm_footprint_add(hwm_footprint *footprint, hwm_span buffer, hwm_use use);

/** After the last buffer: report if what is written overlaps itself or what is read. Returns `footprint`. */
hwm_footprint *hwm_footprint_finish(hwm_footprint *footprint);

/** The operation starts: report an overlap with a pending one. A persistent one's footprint opens many times. */
void hwm_footprint_open(hwm_footprint *footprint, bool blocking);

/** The result has arrived early: checksum it, since any further change is the program's. */
void hwm_footprint_checksum_result(hwm_footprint *footprint);

/** The current call completes the operation: report a change. It may have been closed before. */
void hwm_footprint_close(hwm_footprint *footprint);

/** With the last reference, an open footprint ends unchecked. */
void hwm_footprint_retain(hwm_footprint *footprint);
void hwm_footprint_release(hwm_footprint *footprint);

/** Report a load or a store that touches the buffer of a pending operation. Needs the checker's lock. */
void hwm_footprints_check_instruction(hwm_run run, hwm_rank_site site, bool writes, int strand);

/** Report the pending operations whose buffer is about to be freed, and stop checking them, since whatever gets the
 *  memory next is not at fault. Needs the checker's lock. */
void hwm_footprints_check_free(hwm_run block, hwm_rank_site site, int strand);

void hwm_footprints_forget_closed(void);

#endif

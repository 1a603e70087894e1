/* A collective read or write, as steps that never block:
 *   1. The ranks add up what they access, and learn of any error in another's arguments.
 *   2. Each does its own transfer; or they exchange their ranges, and go through aggregators (io/two_phase.h).
 *   3. They agree on the result. */
#ifndef HWM_IO_COLLECTIVE_H
#define HWM_IO_COLLECTIVE_H

#include "io/agreement.h"
#include "io/two_phase.h"
#include "p2p/task.h"

typedef struct hwm_file_collective {
    hwm_file_transfer *transfer;
    enum { HWM_NOT_BEGUN, HWM_SURVEYING, HWM_GATHERING, HWM_EXCHANGING, HWM_CONCLUDING, HWM_CONCLUDED } step;
    hwm_request *request; /* that the step waits for */
    hwm_agreement agreement;
    hwm_file_range offered, *ranges;
    hwm_client *client;
    hwm_aggregator *aggregator;
    /* Of a non-blocking one. */
    hwm_link link;
    hwm_task task;
    void (*on_end)(struct hwm_file_collective *collective);
} hwm_file_collective;

/** The blocking form. The result is in the transfer, which may also have failed beforehand. */
void hwm_file_collective_run(hwm_file_transfer *transfer);

/** The non-blocking form, for a `collective` that is zero but for `transfer` and `on_end`, which may free it. */
void hwm_file_collective_start(hwm_file_collective *collective);

/** Say what the file's non-blocking collectives wait for. */
void hwm_file_collectives_explain(const hwm_file *file);

#endif

/* Collective buffering, or two-phase I/O.
 *
 * The range that a collective call covers is cut into aligned domains, one for each aggregator, which alone accesses
 * it. An aggregator works through its domain in windows the size of its buffer, and skips those that nobody wants.
 *
 * A rank is a client of the aggregators whose domains meet its own range. To each it offers its pieces one at a time,
 * a piece being all that it has in one window: first a header, then a datatype for the piece's place in the file. The
 * data then goes straight between the client's memory and the buffer. An empty header ends the offers. So nobody talks
 * to all ranks, there are no global rounds, and memory does not grow with the size of the access.
 *
 * Nothing here blocks. After an error the messages go on, and only the system calls stop. */
#ifndef HWM_IO_TWO_PHASE_H
#define HWM_IO_TWO_PHASE_H

#include "io/transfer.h"

typedef struct hwm_piece_header {
    hwm_file_range range;
    int64_t type_bytes;
} hwm_piece_header;

/** Domain number i starts at `start + i * bytes`, and belongs to aggregator number i. */
typedef struct hwm_domains {
    int64_t start, bytes;
} hwm_domains;

static inline int hwm_domain_of(hwm_domains domains, int64_t offset)
{
    return (int)((offset - domains.start) / domains.bytes);
}

/* Each side is created, advanced until it has finished, and freed with free. Advancing returns whether anything
 * happened. */

typedef struct hwm_client hwm_client;

/** For a transfer whose region ascends and is not empty. */
hwm_client *hwm_client_create(hwm_file_transfer *transfer, hwm_domains domains);
bool hwm_client_advance(hwm_client *client);
bool hwm_client_has_finished(const hwm_client *client);

typedef struct hwm_aggregator hwm_aggregator;

/** `ranges` has that of each rank. NULL if this rank has nothing to aggregate. */
hwm_aggregator *hwm_aggregator_create(hwm_file_transfer *transfer, hwm_domains domains, const hwm_file_range *ranges);
bool hwm_aggregator_advance(hwm_aggregator *self);
bool hwm_aggregator_has_finished(const hwm_aggregator *self);

#endif

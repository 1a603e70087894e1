/* What an origin sends to a target's server, which processes each origin's packets in order.
 *
 * A packet is this header, the description of the target's datatype unless that is predefined, and the origin's data
 * unless that is long; long data follows in a bulk message of its own, which needs no copy. Replies come in the same
 * order. */
#ifndef HWM_RMA_PACKET_H
#define HWM_RMA_PACKET_H

#include "rma/operation.h"

typedef enum hwm_rma_packet_kind {
    HWM_RMA_PACKET_OPERATION, /* answered if it fetches */
    HWM_RMA_PACKET_FLUSH,     /* the others are always answered, without data */
    HWM_RMA_PACKET_LOCK,
    HWM_RMA_PACKET_UNLOCK,
} hwm_rma_packet_kind;

enum { HWM_RMA_PACKET_DATA_LIMIT = 4096 };

typedef struct hwm_rma_packet {
    uint8_t kind;      /* a hwm_rma_packet_kind */
    uint8_t operation; /* a hwm_operation_kind */
    uint8_t op;        /* a hwm_op_code */
    bool fetches;
    bool exclusive;
    uint16_t predefined_type; /* its handle, or 0 */
    char *address;            /* in the target's process */
    int64_t count;
    int64_t type_bytes, data_bytes;
    char compare[HWM_COMPARE_LIMIT];
} hwm_rma_packet;

#endif

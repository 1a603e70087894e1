/* The ways in which an exchange's packed messages can travel. */
#ifndef HWI_HALO_METHOD_H
#define HWI_HALO_METHOD_H

#include "halo/exchange.h"

enum { HWI_HALO_TAG = 1 }; /* one is enough: exchanges begin in order, and messages do not overtake */

typedef struct {
    int peer, cells;
    hw_index offset; /* in bytes, into the buffer */
    hw_index remote; /* one-sided sends only: the offset into the peer's buffer */
} hwi_message;

/* One direction. What a rank sends to itself is packed straight into the incoming buffer. */
typedef struct {
    hwi_halo_boxes boxes;
    hwi_message *messages;
    int count;
    char *buffer;
    hw_index bytes, own_offset;
    MPI_Group group; /* one-sided only: the peers */
} hwi_halo_direction;

typedef struct {
    void (*open)(hwi_exchange *); /* optional and collective, like close; provides the incoming buffer */
    void (*close)(hwi_exchange *);
    void (*post_receives)(hwi_exchange *); /* before packing */
    void (*send)(hwi_exchange *);
    bool (*finish)(hwi_exchange *, bool wait);
} hwi_halo_method;

struct hwi_exchange {
    hwi_exchange *next;
    const hw_grid *grid;
    hwi_halo halo;
    const hwi_halo_method *method;
    MPI_Datatype cell;
    hwi_halo_direction in, out;
    MPI_Request *requests; /* the incoming messages', then the outgoing ones' */
    MPI_Win window;
    bool arrived;
};

extern const hwi_halo_method hwi_halo_messages, hwi_halo_one_sided;

#endif

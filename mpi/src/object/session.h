/* Sessions. Groups, and through them communicators, know theirs by its handle. */
#ifndef HWM_OBJECT_SESSION_H
#define HWM_OBJECT_SESSION_H

#include "object/errhandler.h"

typedef struct hwm_session {
    hwm_object object;
    int thread_level;
    hwm_errhandler *errhandler;
    struct hwm_send_buffer *send_buffer; /* p2p/buffered.h; NULL unless one is attached */
} hwm_session;

#endif

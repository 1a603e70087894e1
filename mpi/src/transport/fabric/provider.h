/* Loading libfabric, and choosing its provider and network card for this rank. Private to endpoint.c. */
#ifndef HWM_TRANSPORT_FABRIC_PROVIDER_H
#define HWM_TRANSPORT_FABRIC_PROVIDER_H

#include "util/base.h"
#include "util/library.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

/** The rest of the interface is inline, and calls through the objects that these return. */
typedef struct hwm_libfabric_calls {
    HWM_FUNCTION_POINTER(fi_getinfo);
    HWM_FUNCTION_POINTER(fi_dupinfo);
    HWM_FUNCTION_POINTER(fi_freeinfo);
    HWM_FUNCTION_POINTER(fi_fabric);
    HWM_FUNCTION_POINTER(fi_strerror);
    HWM_FUNCTION_POINTER(fi_version);
} hwm_libfabric_calls;

extern HWM_HIDDEN hwm_libfabric_calls hwm_libfabric;

/** For fi_freeinfo. Warns if the choice leaves a faster device unused, and ends the job if there is none. */
struct fi_info *hwm_provider_choose(void);

/** Whether it runs on the kernel's sockets. */
bool hwm_provider_uses_sockets(const struct fi_info *provider);

#endif

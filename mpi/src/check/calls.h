/* What the checker does as each call of the program begins and ends. */
#ifndef HWM_CHECK_CALLS_H
#define HWM_CHECK_CALLS_H

#include "check/check.h"
#include "check/footprint.h"

/** What an operation passes on as it starts, and learns when the program sees it complete. Either may be 0. */
typedef struct hwm_ordering {
    hwm_order_key released, acquired;
} hwm_ordering;

void hwm_calls_start(void);
void hwm_calls_stop(void);

/** The current call makes an operation. Unless that is persistent, open its footprint, which may be NULL. A blocking
 *  one completes as the call ends. Returns the footprint of any other. */
hwm_footprint *hwm_operation_begin(hwm_call_mode mode, hwm_footprint *footprint);

/** After hwm_operation_begin. Releases the key, unless the operation is persistent. */
void hwm_operation_order(hwm_ordering ordering);

/** The ordering of the operation that the current call has made, for its request. */
hwm_ordering hwm_take_ordering(void);

/** For operations that may synchronise ranks in ways that the checker does not follow. */
hwm_order_key hwm_other_calls_key(void);

#endif

/* What the parts of the checker tell each other, and do when MPI starts and ends. */
#ifndef HWM_CHECK_PARTS_H
#define HWM_CHECK_PARTS_H

#include "check/check.h"
#include "check/clocks.h"
#include "check/report.h"

/* messages.c */
void hwm_messages_start(void);

/** A message is about to be sent with this data. Returns the key to acquire when the send completes. */
hwm_order_key hwm_message_prepare(hwm_piggyback piggyback);

/** What a receive acquires unless its request is known when it matches. */
hwm_order_key hwm_received_key(void);

/** The key of the message that has just matched a new request, or 0. */
hwm_order_key hwm_message_claim(const hwm_request *receive);

/** hwm_order_acquire, for a key that may be hwm_received_key. */
void hwm_messages_acquire(hwm_order_key key);

/** Progress incoming messages, so that a ready send that arrived before its receive is detected. */
void hwm_messages_progress(void);

/** Once all ranks are in MPI_Finalize. */
void hwm_messages_report_unreceived(void);

/* requests.c */
void hwm_requests_report_lost(void);

/** Where the program made a request that it still has, by the handle's index; or NULL. */
const hwm_rank_site *hwm_request_origin(uint32_t index);

/** Have the completion of a receive acquire `key`. False if the program has no such request. */
bool hwm_request_matched(const hwm_request *receive, hwm_order_key key);
void hwm_requests_stop(void);

/* epochs.c */
bool hwm_has_windows(void);

/** Collective. Checks the windows that were never freed. */
void hwm_windows_stop(void);

/* leaks.c */
void hwm_leaks_start(void);
void hwm_leaks_report(void);

#endif

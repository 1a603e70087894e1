/* What the parts of the checker do when MPI starts and ends. */
#ifndef HWM_CHECK_PARTS_H
#define HWM_CHECK_PARTS_H

#include "check/check.h"
#include "check/report.h"

/* messages.c */
void hwm_messages_start(void);

/** The piggyback data for a message that the current call sends. */
hwm_piggyback hwm_piggyback_for(const hwm_span *data);

/** Progress incoming messages, so that a ready send that arrived before its receive is detected. */
void hwm_messages_progress(void);

/** Once all ranks are in MPI_Finalize. */
void hwm_messages_report_unreceived(void);

/* requests.c */
void hwm_requests_report_lost(void);

/** Where the program made a request that it still has, by the handle's index; or NULL. */
const hwm_rank_site *hwm_request_origin(uint32_t index);
void hwm_requests_stop(void);

/* leaks.c */
void hwm_leaks_start(void);

/** Collective. */
void hwm_leaks_report(void);

#endif

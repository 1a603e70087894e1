/* What the parts of the checker do when MPI starts and ends. */
#ifndef HWM_CHECK_PARTS_H
#define HWM_CHECK_PARTS_H

#include "check/check.h"
#include "check/report.h"

/* messages.c */
void hwm_messages_start(void);

/** What the receiver of a message that the current call sends gets to know about it. */
hwm_piggyback hwm_piggyback_for(const hwm_span *data);

/** Take in what has arrived, so that a ready send that came before its receive is seen to have. */
void hwm_messages_take_in(void);

/** Once all ranks are in MPI_Finalize. */
void hwm_messages_report_unreceived(void);

/* requests.c */
void hwm_requests_report_lost(void);

/** Where the program made a request that it still has, by the handle's index; or NULL. */
const hwm_mark *hwm_request_origin(uint32_t index);
void hwm_requests_stop(void);

/* leaks.c */
void hwm_leaks_start(void);

/** Collective. */
void hwm_leaks_report(void);

#endif

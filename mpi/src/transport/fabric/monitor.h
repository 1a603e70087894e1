/* The monitor thread, which runs whatever the program does. It accepts connections, progresses transfers in flight,
 * detects a lost node, and forwards an abort to the other nodes. */
#ifndef HWM_TRANSPORT_FABRIC_MONITOR_H
#define HWM_TRANSPORT_FABRIC_MONITOR_H

/** Once all addresses are published. */
void hwm_monitor_start(void);

/** Wake the thread now instead of at its next period. */
void hwm_monitor_wake(void);

/** Waits until every rank has come here, so that none closes its endpoint on data that another still needs. */
void hwm_monitor_stop(void);

#endif

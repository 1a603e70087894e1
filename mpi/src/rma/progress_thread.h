/* The asynchronous progress thread. It makes progress while the program computes, for windows whose passive access
 * depends on packets. It exists only as long as such windows do, and meanwhile every call takes the library's lock. */
#ifndef HWM_RMA_PROGRESS_THREAD_H
#define HWM_RMA_PROGRESS_THREAD_H

/** One more window needs the thread. The caller holds the lock, even if calls did not take it until now. */
void hwm_progress_thread_retain(void);

/** One window fewer needs it. The last one stops it. */
void hwm_progress_thread_release(void);

/** For MPI_Finalize, since programs forget to free windows. */
void hwm_progress_thread_stop(void);

#endif

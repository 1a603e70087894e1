/* Edges between ranks. Only the master thread calls these.
 *
 * The ranks upstream and downstream appear to the threads as two more strips, whose counts rise as edges arrive. */
#ifndef HWI_WAVE_LINK_H
#define HWI_WAVE_LINK_H

#include "wave/pipeline.h"

/* Post the first receives of a run. */
void hwi_link_open(hwi_pipeline *pipeline);

/* Send the edges that are ready and take in those that have come, without waiting. Returns whether all have. */
bool hwi_link_progress(hwi_pipeline *pipeline);

/* Wait until a message lets hwi_link_progress go further. */
void hwi_link_wait(hwi_pipeline *pipeline);

/* Complete the last sends. */
void hwi_link_close(hwi_pipeline *pipeline);

#endif

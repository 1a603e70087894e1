/* A table as the scheduler's work: its tiles, the buffers that their edges pass through, and its messages. */
#ifndef HWI_WAVE_TABLE_WORK_H
#define HWI_WAVE_TABLE_WORK_H

#include "wave/pipeline.h"
#include "wave/table/tile.h"

typedef struct hwi_table_work {
    hwi_pipeline pipeline;
    hwi_table_graph graph;
    hwi_local_table table; /* only planned, on a rank without columns */
    hwi_channel channels[4];
    char *scratch;
    char *edges; /* a table's: `lag` buffers west of each strip and east of the last */
    hw_index edge_step, scratch_step;
    hw_index first, sweeps; /* of the present run */
} hwi_table_work;

/* Allocate the buffers and give the pipeline its channels, once the block is known. Local. */
hw_status hwi_table_work_prepare(hwi_table_work *work);
void hwi_table_work_release(hwi_table_work *work);

/* Called by each rank that has columns. */
void hwi_table_work_run(hwi_table_work *work, hw_index first, hw_index sweeps);

#endif

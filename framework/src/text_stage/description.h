/* From a user's descriptor to an update. */
#ifndef HWI_TEXT_STAGE_DESCRIPTION_H
#define HWI_TEXT_STAGE_DESCRIPTION_H

#include "expression/update.h"

#include <halowave/text_stage.h>

/* Check the descriptor, copy it to `desc` and parse its text. `grid` is NULL for the calls that need none.
 *
 * The update numbers the reductions after the fields. Local; release the update after a failure too. */
hw_status hwi_text_stage_parse(const hw_grid *grid, const hw_text_stage_desc *given, hw_text_stage_desc *desc,
                               hwi_update *update);

int hwi_text_stage_field_count(const hw_text_stage_desc *desc);

#endif

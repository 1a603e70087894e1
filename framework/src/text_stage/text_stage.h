/* What the steppers need to know of text stages. */
#ifndef HWI_TEXT_STAGE_H
#define HWI_TEXT_STAGE_H

#include <halowave/text_stage.h>

/* Fails for a text stage that has another clock, or that would take the clock's substeps for steps. Local. */
hw_status hwi_text_stage_check_clock(const hw_stage *stage, const hw_clock *clock);

#endif

/* Visitors get views of the arrays that a level works on. */
#ifndef HWI_VISITOR_H
#define HWI_VISITOR_H

#include "stencil/stencil.h"

void hwi_visitors_destroy(hwi_visitor *list);

/* Whether one of them lists `field` and has HW_VISITOR_NEEDS_BEFORE. */
bool hwi_visitors_need_before(const hwi_visitor *list, const hw_field *field);

/* Point the level's views at the fields' present arrays, before its outputs are taken and after. */
void hwi_visitors_view_before(const hw_stencil *stencil, const hwi_level *level);
void hwi_visitors_view_after(const hwi_level *level);

/* Call the visitors of the worker's stage for the owned cells of `box`, which it has just computed. */
void hwi_visitors_call(const hwi_worker *worker, const hw_box *box);

#endif

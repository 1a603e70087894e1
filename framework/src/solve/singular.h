/* A part with no diagonal, no sink and no wall that conducts *floats*: it leaves x free by a constant, and needs b to
 * add up to 0. A lone cell with none of those is *inert*: it has no equation at all. */
#ifndef HWI_SOLVE_SINGULAR_H
#define HWI_SOLVE_SINGULAR_H

#include "solve/assembly.h"

/** Copy the cells that are not inert. The others are cleared, or left as they are. The views may be the same. Local. */
void hwi_copy_live_cells(const hwi_parts *parts, const hw_view *to, const hw_view *from, bool clears);

/** Whether an inert cell has an input other than 0 or NaN, which it then reports as a part. Collective. */
bool hwi_report_loaded_cell(const hwi_parts *parts, const hw_view *b, hw_solve_report *report);

/** Set the parts' sums to the total of b, that of |b|, and that of `flux_sizes` if given. Collective. */
void hwi_total_inputs(const hwi_parts *parts, const hw_view *b, const hw_view *flux_sizes);

/** From those sums, set parts->shares to each floating part's net input over its gross, and to 0 in other parts.
 *  Returns the largest of those gross inputs. Collective. */
double hwi_floating_shares(const hwi_parts *parts);

/** From those sums, report the floating part whose net input is the largest share of its gross. Collective. */
void hwi_report_worst_part(const hwi_parts *parts, hw_solve_report *report);

/** trimmed -= share * |b| in a span, or the same in all of b with parts->shares. Local. */
void hwi_trim_inputs(const hwi_parts *parts, const span *cells, const double *shares, const double *b, double *trimmed);
void hwi_trim_all_inputs(const hwi_parts *parts, const hw_view *b);

/** Add to each floating part of x the constant that gives it the mean of `wanted`, which may be NULL for 0.
 *  Returns whether all are finite. Collective. */
bool hwi_match_means(const hwi_assembly *equations, const hw_view *wanted, const hw_view *x);

#endif

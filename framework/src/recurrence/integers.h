/* What can go wrong with a formula's numbers in the table's type. */
#ifndef HWI_RECURRENCE_INTEGERS_H
#define HWI_RECURRENCE_INTEGERS_H

#include "expression/builder.h"
#include "recurrence/recurrence.h"

/* The condition under which evaluating a node of integers divides by 0 or takes a negative power. The branch of a
 * choice that is not taken does not count, nor the right side of an `and` or an `or` that the left decides. */
int hwi_build_fault(hwi_builder *builder, int result);

/* Refuse a constant that an i32 cannot hold, unless it is only added, subtracted or multiplied, which wraps anyway. */
hw_status hwi_formula_check_numbers(const hwi_formula *formula);

#endif

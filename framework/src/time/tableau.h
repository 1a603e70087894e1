/* The explicit methods. Each is the kernel that updates a field after an evaluation of its rate. */
#ifndef HWI_TIME_TABLEAU_H
#define HWI_TIME_TABLEAU_H

#include <halowave/stepper.h>

enum { HWI_MOST_REGISTERS = 2 };

/** A kernel reads the rate, the field and the registers, and writes the field and the registers. Its params are the
 *  length of the step, as a double. */
typedef struct {
    hw_index substeps;
    const double *nodes;
    int registers; /**< Further fields, which carry nothing from one step to the next. */
    const hw_kernel *f64, *f32;
} hwi_tableau;

/** NULL unless the method is explicit. */
const hwi_tableau *hwi_tableau_of(int64_t method);

#endif

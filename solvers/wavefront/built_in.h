/* The built-in kernels that are one-line recurrences. Their code is generated when the program is built. */
#ifndef SOLVERS_WAVEFRONT_BUILT_IN_H
#define SOLVERS_WAVEFRONT_BUILT_IN_H

#include <halowave/recurrence.h>

/** With `least` rows and columns, the fewest that leave a cell to compute. */
#define BUILT_IN_RECURRENCE(least, ...)                                                      \
    (hw_recurrence_desc)                                                                     \
    {                                                                                        \
        .size = sizeof(hw_recurrence_desc), .rows = (least), .columns = (least), __VA_ARGS__ \
    }

#define PATHS_RECURRENCE BUILT_IN_RECURRENCE(2, .text = "cell[i,j-1] + cell[i-1,j]", .start = "1", .type = HW_I64)

#define GAUSS_SEIDEL_RECURRENCE                                                                                    \
    BUILT_IN_RECURRENCE(3, .text = "(cell[i-1,j] + cell[i+1,j] + cell[i,j-1] + cell[i,j+1])/4", .start = "i == 0", \
                        .type = HW_F64)

#endif

/* Cutting every box of a lattice, and adding up. */
#ifndef TESTS_OUTLINE_LATTICE_H
#define TESTS_OUTLINE_LATTICE_H

#include "../support.h"

#include <math.h>

enum { LABELS = 4 };

#define assert_near(value, expected, tolerance)                                                                        \
    do {                                                                                                               \
        const double found_ = (value), expected_ = (expected);                                                         \
        if (!(fabs(found_ - expected_) <= (tolerance))) fail_msg("%s is %.17g, not %.17g", #value, found_, expected_); \
    } while (0)

typedef struct {
    int dimensions, boxes[3];
    double lo[3], hi[3];
} lattice;

typedef struct {
    double sizes[LABELS], moments[LABELS][3];
    double areas[LABELS][LABELS]; /* by the lesser label; with the surfaces that lie on faces between the boxes */
    double mismatch;              /* the most that neighbours differ in a label's share of their face */
    double leak;                  /* the most that a label's vector areas fail to close, over the box's largest face */
    int most_facets;
} totals;

/* The variables are x, y, z and m. The table `profile` rises from -3, is level from 0, jumps at 0.5 and falls
 * until 3.5. */
hw_expression *parse(const char *text);
hw_outline *create_outline(const char *text, int dimensions);

/* The labels are whole numbers below LABELS. Checks what holds for any cut. */
totals cut_lattice(const char *text, const lattice *grid);

#endif

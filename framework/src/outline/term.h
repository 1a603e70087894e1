/* A *term* is a node of the label's graph, with what is known of it in a box.
 *
 * A *switch* is a term that jumps, kinks, has a pole or becomes NaN where its *argument* passes a threshold. The
 * thresholds divide the argument's values into *branches*, numbered upwards. On one branch, a term is smooth. */
#ifndef HWI_OUTLINE_TERM_H
#define HWI_OUTLINE_TERM_H

#include "expression/table.h"

/* One more operation, of one operand: slope * (a - from) + to. */
enum { HWI_AFFINE = HWI_SELECT + 1 };

typedef struct {
    hwi_interval value; /* without NaN, unless it is a NUMBER */
    union {
        struct {
            hwi_interval branches; /* the first and the last that are left to a switch */
            hwi_table *table;      /* its pieces are the branches */
        };
        struct {
            double slope, from, to;
        } line;
        int variable;
    };
    int operands[3]; /* positions of earlier terms; the second is the first again if there is only one */
    int origin;      /* its position in the whole label, by which it is known after pruning */
    int same_as;     /* its own position, or that of an earlier term which it equals throughout */
    uint8_t operation, operand_count;
    uint8_t axes;   /* a bit for each along which it may vary */
    bool is_open;   /* a switch with smooth operands and several branches left */
    bool is_rough;  /* it is an open switch, or depends on one */
    bool is_curved; /* not an affine function of x, y and z; of an open switch, this tells of its argument */
    bool may_be_nan;
} hwi_term;

static inline bool hwi_term_is_number(const hwi_term *term)
{
    return term->operation == HWI_NUMBER;
}

static inline double hwi_middle(hwi_interval a)
{
    return a.lo / 2 + a.hi / 2;
}

static inline double hwi_clamp_real(double value, double least, double most)
{
    return hwi_lesser(hwi_greater(value, least), most);
}

/* Unlike an intersection, it is never empty. */
static inline hwi_interval hwi_confined(hwi_interval a, hwi_interval limits)
{
    return (hwi_interval){hwi_clamp_real(a.lo, limits.lo, limits.hi), hwi_clamp_real(a.hi, limits.lo, limits.hi)};
}

/* operations.c. A switch with one branch left keeps to it, and is continued beyond its thresholds. */

/* Of two numbers, with the bits that the expression gives. */
double hwi_term_constant(const hwi_term *term, double a, double b);

/* At a point, for a term that is not rough. */
double hwi_term_value(const hwi_term *term, double a, double b);

/* Encloses the values other than NaN, given those of the operands. Not for SELECT. */
hwi_interval hwi_term_range(const hwi_term *term, hwi_interval a, hwi_interval b);

/* Enclose the derivatives by each operand, for a term that is not rough and has the range `value`. */
void hwi_term_partials(const hwi_term *term, hwi_interval a, hwi_interval b, hwi_interval value,
                       hwi_interval partials[2]);

/* switches.c. `b` is the term's second operand. */

/* Where a function is not NaN, as far as its first operand decides that. */
hwi_interval hwi_term_domain(int operation);

bool hwi_is_switch(const hwi_term *term, const hwi_term *b);

/* The argument is weights[0] * a + weights[1] * b, with weights of 1, 0 or -1. */
void hwi_switch_weights(const hwi_term *term, double weights[2]);
hwi_interval hwi_switch_argument(const hwi_term *term, hwi_interval a, hwi_interval b);

/* Those that the argument reaches, of the branches that are left. */
hwi_interval hwi_switch_branches(const hwi_term *term, const hwi_term *b, hwi_interval argument);

/* The threshold between `branch` and the next. */
double hwi_switch_threshold(const hwi_term *term, const hwi_term *b, double branch);

/* The last branch of the lower half of those that are left. */
static inline double hwi_switch_middle(const hwi_term *term)
{
    return floor(hwi_middle(term->branches));
}

/* The branches up to `middle`, for side 0, or above it. */
static inline hwi_interval hwi_branches_beside(hwi_interval branches, double middle, int side)
{
    return side ? (hwi_interval){middle + 1, branches.hi} : (hwi_interval){branches.lo, middle};
}

#endif

/* Messages for mistakes in an expression's text. Each call records one, and returns HW_ERR_ARGUMENT. */
#ifndef HWI_MISTAKE_H
#define HWI_MISTAKE_H

#include "expression/names.h"

/* A place in a descriptor's text, or in that of one of its parameters. */
typedef struct {
    const hw_expression_desc *desc;
    int parameter; /* or -1 */
    const char *at;
} hwi_text_place;

/* The place, then the formatted reason and cure, then a full stop. */
hw_status hwi_mistake(hwi_text_place place, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For the name that stands at the place. */
hw_status hwi_mistake_unknown(hwi_text_place place, const hwi_names *names);
hw_status hwi_mistake_reserved(hwi_text_place place, const hwi_name *name);

/* For the call that stands at the place, with `given` arguments. */
hw_status hwi_mistake_arguments(hwi_text_place place, int least, int most, int given);

/* For the token that stands at the place, where an operator should. */
hw_status hwi_mistake_no_operator(hwi_text_place place);

/* How much of a token a message shows. */
static inline int hwi_shown_length(hwi_token token)
{
    return (int)hwi_min(token.length, 40);
}

#endif

/* What a public expression holds. */
#ifndef HWI_EXPRESSION_H
#define HWI_EXPRESSION_H

#include "expression/parser.h"

struct hw_expression {
    hwi_parsed parsed;
    struct hwi_executable *compiled; /* set by hw_expression_compile, in backend/ */
    void (*release_compiled)(struct hwi_executable *);
};

#endif

/* The names that an expression may use: pi, the functions, and a descriptor's variables, parameters and functions.
 * An update adds its fields, its scalars and the cell's position, and a language its words. */
#ifndef HWI_NAMES_H
#define HWI_NAMES_H

#include "expression/token.h"

typedef enum {
    HWI_NAME_PI,
    HWI_NAME_FUNCTION,
    HWI_NAME_VARIABLE,
    HWI_NAME_RESERVED,
    HWI_NAME_PARAMETER,
    HWI_NAME_FIELD,
    HWI_NAME_SCALAR,
    HWI_NAME_POSITION,
    HWI_NAME_GIVEN_FUNCTION,
    HWI_NAME_WORD,
    HWI_NAME_CALLED_WORD,
    HWI_NAME_INDEXED_WORD /* alone, or called with square brackets, as in cell[i-1,j] */
} hwi_name_kind;

typedef struct {
    const char *text;
    hwi_name_kind kind;
    int index;         /* a built-in function's hwi_operation, or a position in the descriptor */
    const char *hides; /* a default name that differs from it in letter case alone, or NULL */
} hwi_name;

typedef struct {
    hwi_name *table; /* open addressing; a free entry has no text */
    size_t size;     /* a power of two */
    bool has_fields, has_words, has_indexed_words;
} hwi_names;

/* Both refuse what is no name, and a name that is taken. There is room to add `more`. Release after a failure too. */
hw_status hwi_names_create(const hw_expression_desc *desc, size_t more, hwi_names *names);
hw_status hwi_names_add(hwi_names *names, const char *text, hwi_name_kind kind, int index);
void hwi_names_release(hwi_names *names);

/* Add a name unless it is taken. */
void hwi_names_add_default(hwi_names *names, const char *text, hwi_name_kind kind, int index);

/* NULL if it is unknown. */
const hwi_name *hwi_names_find(const hwi_names *names, hwi_token token);

/* The length of a list that ends with NULL, or is NULL. */
int hwi_names_count(const char *const *list);

/* The function, or else the other name, that is nearest to the token, within `most` wrong letters; or NULL. */
const hwi_name *hwi_names_nearest(const hwi_names *names, hwi_token token, bool function, int most);

#endif

/* The words and signs of an expression's text. */
#ifndef HWI_TOKEN_H
#define HWI_TOKEN_H

#include "expression/graph.h"

typedef enum {
    HWI_TOKEN_END,
    HWI_TOKEN_NUMBER,
    HWI_TOKEN_NAME,
    HWI_TOKEN_OPERATOR, /* between two operands; + and - may also stand before one */
    HWI_TOKEN_NOT,
    HWI_TOKEN_OPEN,
    HWI_TOKEN_CLOSE,
    HWI_TOKEN_COMMA,
    HWI_TOKEN_QUESTION,
    HWI_TOKEN_COLON,
    HWI_TOKEN_MISTAKE
} hwi_token_kind;

typedef struct {
    hwi_token_kind kind;
    const char *start;
    int length;
    double number;
    hwi_operation operation;
    bool swapped;        /* the operation takes its operands the other way round, as for > */
    const char *mistake; /* what is wrong, and the cure */
} hwi_token;

/* The first token of `text`, after any spaces. */
hwi_token hwi_token_read(const char *text);

/* Whether it is `word`, ignoring letter case. */
bool hwi_token_is(hwi_token token, const char *word);

/* Unlike tolower, it is the same in every locale. */
static inline char hwi_lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

#endif

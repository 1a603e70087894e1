#include "expression/offsets.h"

#include <math.h>
#include <string.h>

static hw_status read_offset(hwi_text_place place, const char **rest, int *offset)
{
    hwi_token token = hwi_token_read(*rest);
    place.at = token.start;
    const int sign = *token.start == '-' ? -1 : 1;
    if (*token.start == '-' || *token.start == '+') token = hwi_token_read(token.start + token.length);
    const hwi_token next = hwi_token_read(token.start + token.length);
    if (token.kind != HWI_TOKEN_NUMBER || token.number != floor(token.number) ||
        (next.kind == HWI_TOKEN_OPERATOR && next.start[strcspn(next.start, "[];\n")] == ']'))
        return hwi_mistake(place, "an offset is a whole number of cells from the one being computed, such as -1 or 0");
    if (token.number > HWI_FARTHEST_OFFSET)
        return hwi_mistake(place, "the limit for an offset is %d", HWI_FARTHEST_OFFSET);
    *offset = sign * (int)token.number;
    *rest = next.start;
    return HW_OK;
}

hw_status hwi_read_offsets(hwi_text_place place, int dimensions, const char **rest, int offset[3])
{
    static const char *const examples[] = {"-1", "-1,0", "-1,0,0"};
    const hwi_token name = hwi_token_read(place.at);
    if (*hwi_token_read(*rest).start == '(')
        return hwi_mistake(place, "offsets go in square brackets, as in %.*s[%s], and a product needs its *",
                           hwi_shown_length(name), name.start, examples[dimensions - 1]);
    if (*hwi_token_read(*rest).start != '[') return HW_OK;
    *rest = hwi_token_read(*rest).start + 1;
    for (int axis = 0; axis < dimensions; axis++, ++*rest) {
        HW_TRY(read_offset(place, rest, &offset[axis]));
        if (axis + 1 == dimensions && **rest != ',' && **rest != ']')
            return hwi_mistake(place, "a '[' is never closed. Add its ']'");
        if (**rest != (axis + 1 < dimensions ? ',' : ']'))
            return hwi_mistake(place, "the grid is %dD, so give one offset for each axis, as in %.*s[%s]", dimensions,
                               hwi_shown_length(name), name.start, examples[dimensions - 1]);
    }
    return HW_OK;
}

#include "program/tables/number.h"

#include "program/tables/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 400 }; /* "%f" of any double fits */

static int count_digits(const char *text)
{
    int count = 0;
    while (text[count] >= '0' && text[count] <= '9') count++;
    return count;
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/* The bytes of a sign between thousands that three digits follow, or 0. */
static int group_length(const char *text, char decimal)
{
    const int length = *text == other_mark(decimal) || *text == '\'' ? 1 : text_space_length(text);
    return *text != '\t' && *text != '\n' && count_digits(text + length) == 3 ? length : 0;
}

/* Copy an unsigned number with the given decimal mark in the form that strtod takes. False if it is none. */
static bool respell(const char *text, char decimal, char *plain)
{
    const int leading = count_digits(text);
    const bool may_group = leading >= 1 && leading <= 3 && *text != '0';
    plain = mempcpy(plain, text, leading);
    text += leading;
    const char group = *text;
    bool grouped = false;
    for (int sign; may_group && *text == group && (sign = group_length(text, decimal)); text += sign + 3) {
        plain = mempcpy(plain, text + sign, 3);
        grouped = true;
    }
    const int decimals = *text == decimal ? count_digits(text + 1) : 0;
    if (*text == decimal && (decimals > 0 || decimal == '.')) {
        *plain++ = '.';
        plain = mempcpy(plain, text + 1, decimals);
        text += 1 + decimals;
    }
    if ((*text == 'e' || *text == 'E') && !grouped) {
        const int sign = text[1] == '+' || text[1] == '-', digits = count_digits(text + 1 + sign);
        if (digits == 0) return false;
        plain = mempcpy(plain, text, 1 + sign + digits);
        text += 1 + sign + digits;
    }
    *plain = '\0';
    return leading + decimals > 0 && !*text;
}

number_form number_parse(const char *cell, double *value)
{
    const int minus = *cell == '-' ? 1 : strncmp(cell, "\xE2\x88\x92", 3) == 0 ? 3 : 0;
    const char *digits = cell + (minus ? minus : *cell == '+');
    if (strnlen(digits, LONGEST) == LONGEST) return NUMBER_NONE;
    char with_point[LONGEST], with_comma[LONGEST];
    const char *mark = strpbrk(digits, ".,");
    const bool point = respell(digits, '.', with_point), comma = mark && respell(digits, ',', with_comma);
    if (!point && !comma) return NUMBER_NONE;
    *value = (minus ? -1 : 1) * strtod(comma && (!point || *mark == ',') ? with_comma : with_point, NULL);
    if (!isfinite(*value)) return NUMBER_NONE;
    if (!mark) return count_digits(digits) > 3 ? NUMBER_UNGROUPED : NUMBER_SHORT;
    if (point && comma) return *mark == '.' ? NUMBER_OPEN_POINT : NUMBER_OPEN_COMMA;
    return point ? NUMBER_POINT : NUMBER_COMMA;
}

/* The mark that the forms show, or 0 for none or both. */
static char shown_mark(unsigned forms)
{
    forms &= NUMBER_POINT | NUMBER_COMMA;
    return (char)(forms == NUMBER_POINT ? '.' : forms == NUMBER_COMMA ? ',' : 0);
}

char number_decimal_mark(number_form open, unsigned own, unsigned others, char separator)
{
    const char mark = open == NUMBER_OPEN_POINT ? '.' : ',', elsewhere = shown_mark(others);
    if (own & (NUMBER_POINT | NUMBER_COMMA)) return shown_mark(own);
    if (own & NUMBER_OPEN_POINT && own & NUMBER_OPEN_COMMA) return 0;
    if (own & NUMBER_UNGROUPED) return mark;
    /* Semicolons part cells where the comma is the decimal mark. */
    const bool usual = (mark == ',') == (separator == ';');
    if (elsewhere == other_mark(mark)) return (char)(usual && strchr(",;", separator) ? 0 : elsewhere);
    const bool ungrouped = others & NUMBER_UNGROUPED && !(own & NUMBER_SHORT);
    return (char)(elsewhere || usual || ungrouped ? mark : 0);
}

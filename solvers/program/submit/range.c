#include "program/submit/range.h"

#include "program/allocate.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Sums of decimals end, so they keep all the digits that a double holds. Quotients and roots are cut shorter. */
enum { SUM_DIGITS = DBL_DIG, QUOTIENT_DIGITS = 12 };
enum { KEY, FROM, FIRST, TO, LAST, SPACING, AMOUNT, LOG, WORDS };

const char range_advice[] = "Write a range as 'section.key from 1 to 5', and add step 0.5, factor 2, count 9 or "
                            "count 9 log.";

typedef struct {
    char text[48];
} decimal;

static hw_status refuse(const char *text, const char *fault)
{
    return hw_error_set(HW_ERR_ARGUMENT, "--sweep '%s' %s", text, fault);
}

static bool is(const char *word, const char *keyword)
{
    return word && strcasecmp(word, keyword) == 0;
}

static hw_status read_number(const char *text, const char *word, long double *value)
{
    char *end;
    *value = strtold(word, &end);
    const bool fits = fabsl(*value) <= DBL_MAX && (*value == 0 || fabsl(*value) >= DBL_MIN);
    if (!*end && !word[strspn(word, "0123456789+-.eE")] && fits) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "--sweep '%s' has %s where a plain number belongs.", text, word);
}

static decimal with_digits(long double value, int digits)
{
    decimal written;
    snprintf(written.text, sizeof written.text, "%.*Lg", digits, value == 0 ? 0 : value); /* never -0 */
    return written;
}

/* An end keeps the value that was typed. */
static decimal exactly(long double value)
{
    int digits = DBL_DIG;
    while (digits < LDBL_DIG && strtold(with_digits(value, digits).text, NULL) != value) digits++;
    return with_digits(value, digits);
}

static long double after_strides(const sweep_range *self, long double strides)
{
    return self->geometric ? self->first * powl(self->stride, strides) : self->first + strides * self->stride;
}

/* What a value's rounding error is relative to. For a sum that is the larger end, even where the value is 0. */
static long double scale_of(const sweep_range *self, long double value)
{
    return self->geometric ? fabsl(value) : fmaxl(fabsl(self->first), fabsl(self->last));
}

/* Whole digits are kept as far as a double has them. */
static decimal value_at(const sweep_range *self, int which)
{
    if (which == 0) return exactly(self->first);
    const long double value = after_strides(self, which), whole_digits = floorl(log10l(scale_of(self, value))) + 1;
    const long double place = powl(10, whole_digits - fmaxl(self->digits, fminl(whole_digits, DBL_DIG)));
    if (which == self->count - 1 && fabsl(value - self->last) <= place / 2) return exactly(self->last);
    return with_digits(rintl(value / place) * place, DBL_DIG);
}

static hw_status space_by_count(const char *text, long double count, sweep_range *self)
{
    if (count < 2 || count != floorl(count)) return refuse(text, "needs a whole count of 2 or more.");
    self->stride =
        self->geometric ? powl(self->last / self->first, 1 / (count - 1)) : (self->last - self->first) / (count - 1);
    return HW_OK;
}

/* A step or a factor leads towards the last value, whichever way round it is written. Returns the count. */
static long double space_by_stride(long double amount, sweep_range *self)
{
    const long double span = self->geometric ? logl(self->last / self->first) : self->last - self->first;
    const long double strides = span / (self->geometric ? logl(amount) : amount);
    self->stride = strides >= 0 ? amount : self->geometric ? 1 / amount : -amount;
    const long double nearest = rintl(fabsl(strides));
    const bool reaches = fabsl(after_strides(self, nearest) - self->last) <= DBL_EPSILON * scale_of(self, self->last);
    return (reaches ? nearest : floorl(fabsl(strides))) + 1;
}

static hw_status read_spacing(const char *text, char *const words[WORDS], sweep_range *self, long double *count)
{
    long double amount = 1;
    if (words[AMOUNT]) HW_TRY(read_number(text, words[AMOUNT], &amount));
    const bool by_count = is(words[SPACING], "count");
    self->geometric = words[LOG] || is(words[SPACING], "factor");
    self->digits = by_count || self->geometric ? QUOTIENT_DIGITS : SUM_DIGITS;
    if (self->geometric && self->first * self->last <= 0)
        return refuse(text, "is logarithmic, so it cannot reach or cross 0.");
    if (by_count) return space_by_count(text, *count = amount, self);
    if (self->geometric && (amount <= 0 || amount == 1)) return refuse(text, "needs a positive factor other than 1.");
    if (amount == 0) return refuse(text, "needs a step other than 0.");
    *count = space_by_stride(amount, self);
    if (*count == 1 && self->first != self->last)
        return refuse(text, "would never leave its first value. Give it a smaller step, or a count.");
    return HW_OK;
}

static bool is_well_formed(char *const words[WORDS])
{
    if (!is(words[FROM], "from") || !is(words[TO], "to") || !words[LAST]) return false;
    if (!words[SPACING]) return true;
    if (is(words[SPACING], "count")) return words[AMOUNT] && (!words[LOG] || is(words[LOG], "log"));
    return (is(words[SPACING], "step") || is(words[SPACING], "factor")) && words[AMOUNT] && !words[LOG];
}

static hw_status check_distinct(const char *text, const sweep_range *self)
{
    double before = strtod(value_at(self, 0).text, NULL);
    for (int which = 1; which < self->count; which++) {
        const double value = strtod(value_at(self, which).text, NULL);
        if (!(self->last > self->first ? value > before : value < before))
            return refuse(text, "has values that are too close to tell apart.");
        before = value;
    }
    return HW_OK;
}

hw_status range_parse(const char *text, int most, sweep_range *self)
{
    *self = (sweep_range){.key = allocate_text("%s", text + strspn(text, " \t"))};
    char *words[WORDS + 1] = {0}, *rest;
    for (int i = 0; i <= WORDS; i++) words[i] = strtok_r(i == 0 ? self->key : NULL, " \t", &rest);
    if (words[WORDS] || !is_well_formed(words))
        return hw_error_set(HW_ERR_ARGUMENT, "--sweep '%s' is neither section.key=value nor a range. %s", text,
                            range_advice);
    HW_TRY(read_number(text, words[FIRST], &self->first));
    HW_TRY(read_number(text, words[LAST], &self->last));
    long double count = 0;
    HW_TRY(read_spacing(text, words, self, &count));
    if (!(count <= most))
        return hw_error_set(HW_ERR_ARGUMENT, "--sweep '%s' is over the limit of %d cases.", text, most);
    self->count = (int)count;
    return self->count > 1 && self->first == self->last ? refuse(text, "needs two different ends.")
                                                        : check_distinct(text, self);
}

char *range_assignment(const sweep_range *self, int which)
{
    return allocate_text("%s=%s", self->key, value_at(self, which).text);
}

#include "output/map/axis_names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* `words` count anywhere in a text, `names` only as a whole name. */
typedef struct {
    hwi_axis_meaning meaning;
    const char *words, *names, *units;
} entry;

static const entry entries[] = {
    {{.along = HWI_ALONG_X}, "x east easting", "col cols column columns", ""},
    {{.along = HWI_ALONG_Y}, "y north northing", "row rows", ""},
    {{.along = HWI_ALONG_Z}, "z altitude", "bottom_top", ""},
    {{.along = HWI_ALONG_TIME},
     "time timestep datetime date year yr season month week day dayofyear hour",
     "t nt step",
     "s sec second seconds min minute minutes h hr hour hours day days week weeks month months yr year years"},
    {{.along = HWI_ALONG_X, .is_angle = true},
     "lon longitude",
     "",
     "degrees_east degree_east degrees_e degree_e degreese degreee"},
    {{.along = HWI_ALONG_Y, .is_angle = true},
     "lat latitude",
     "",
     "degrees_north degree_north degrees_n degree_n degreesn degreen"},
    {{.along = HWI_ALONG_Z, .is_depth = true}, "depth pressure", "", "pa hpa mbar millibar millibars dbar decibar"},
};

static const entry *const entries_end = entries + sizeof entries / sizeof *entries;
static const hwi_axis_meaning unknown = {.along = HWI_ALONG_UNKNOWN};

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (; *list; list += strspn(list, " ")) {
        if (strcspn(list, " ") == length && strncasecmp(list, word, length) == 0) return true;
        list += strcspn(list, " ");
    }
    return false;
}

static hwi_axis_meaning of_word(const char *word, size_t length)
{
    for (const entry *next = entries; next < entries_end; next++)
        if (is_listed(next->words, word, length)) return next->meaning;
    return unknown;
}

/* As in nlon, rlat, ix, xc, deptht and xdim. The longest stem wins, so "yr" is a year. */
static hwi_axis_meaning of_compound(const char *word, size_t length)
{
    for (size_t stem = length; stem > 0; stem--)
        for (size_t start = 0; start <= is_listed("n r i", word, 1) && start + stem <= length; start++) {
            const size_t rest = length - start - stem;
            if (rest > 1 && !is_listed("axis coord coords dim grid index pos", word + start + stem, rest)) continue;
            const hwi_axis_meaning found = of_word(word + start, stem);
            if (found.along != HWI_ALONG_UNKNOWN) return found;
        }
    return unknown;
}

/* A word ends at anything but a letter, or at a capital after a small letter. */
static size_t word_length(const unsigned char *text)
{
    size_t length = 0;
    while (isalpha(text[length]) && !(length > 0 && isupper(text[length]) && islower(text[length - 1]))) length++;
    return length;
}

static hwi_axis_meaning of_text(const char *text, hwi_axis_meaning (*look_up)(const char *, size_t))
{
    hwi_axis_meaning found = unknown;
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length((const unsigned char *)text);
        if (is_listed("above from", text, length)) break; /* "height above the reference depth" is no depth */
        const hwi_axis_meaning later = look_up(text, length);
        if (found.along == HWI_ALONG_UNKNOWN || found.along == later.along) hwi_axis_add(&found, later);
    }
    return found;
}

hwi_axis_meaning hwi_axis_of_name(const char *name)
{
    for (const entry *next = entries; next < entries_end; next++)
        if (is_listed(next->names, name, strcspn(name, " ([,/"))) return next->meaning;
    return of_text(name, of_compound);
}

hwi_axis_meaning hwi_axis_of_phrase(const char *phrase)
{
    return of_text(phrase, of_word);
}

hwi_axis_meaning hwi_axis_of_units(const char *units)
{
    if (strstr(units, " since ")) return (hwi_axis_meaning){.along = HWI_ALONG_TIME};
    for (const entry *next = entries; next < entries_end; next++)
        if (is_listed(next->units, units, strlen(units))) return next->meaning;
    return unknown;
}

void hwi_axis_add(hwi_axis_meaning *known, hwi_axis_meaning later)
{
    if (known->along == HWI_ALONG_UNKNOWN) known->along = later.along;
    known->is_angle |= later.is_angle && later.along == known->along;
    known->is_depth |= later.is_depth && (known->along == HWI_ALONG_Y || known->along == HWI_ALONG_Z);
}

/* Attributes in a user's file, which may be absent or of any type. All local, and none counts as a failure. */
#ifndef HWI_OUTPUT_ATTRIBUTES_H
#define HWI_OUTPUT_ATTRIBUTES_H

#include "output/hdf5/context.h"

typedef struct {
    char text[256];
} hwi_text;

/* The whole of a text attribute, or the digits of an integer, for free(). NULL if there is none. */
char *hwi_attribute_copy(hid_t place, const char *name);

/* The start of a text attribute of fixed or variable length, without blanks at its end. Empty if there is none. */
hwi_text hwi_attribute_text(hid_t place, const char *name);

/* Whether a text attribute is `word`, ignoring letter case. */
bool hwi_attribute_is(hid_t place, const char *name, const char *word);

enum { HWI_MOST_NUMBERS = 64 };

typedef struct {
    double values[HWI_MOST_NUMBERS];
    hw_index count;       /* 0 if there is no such attribute, or it holds no numbers. Beyond the most, none is read. */
    size_t integer_bytes; /* 0 unless they are stored as integers. */
} hwi_numbers;

/* Numbers that were saved as text count too. */
hwi_numbers hwi_attribute_numbers(hid_t place, const char *name);

#endif

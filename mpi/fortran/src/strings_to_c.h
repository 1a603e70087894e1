/* Fortran's strings, which have a length and are padded with blanks. Results are freed with free, unless it says so. */
#ifndef HWM_FORTRAN_STRINGS_TO_C_H
#define HWM_FORTRAN_STRINGS_TO_C_H

#include "base.h"

/** Without trailing blanks; and also without leading ones. */
char *hwm_string_without_padding(const char *text, size_t length);
char *hwm_string_trimmed(const char *text, size_t length);

/** Room for MPI to write `length` characters and a null. hwm_string_return copies it to Fortran and frees it. */
char *hwm_string_room(int length);
void hwm_string_return(char *text, size_t length, char *room);

/** `count` trimmed strings that are `stride` strings apart, and a NULL. */
char **hwm_string_list(const char *strings, size_t length, int count, int stride);

/** A command's arguments, up to the first blank one; and those of `count` commands, which are the rows of an array. */
char **hwm_argument_list(const char *strings, size_t length);
char ***hwm_argument_lists(const char *strings, size_t length, int count);
void hwm_argument_lists_free(char ***lists);

#endif

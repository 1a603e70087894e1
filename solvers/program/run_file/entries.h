/* The inside of a run file, for the run_*.c files alone. */
#ifndef SOLVERS_PROGRAM_RUN_FILE_ENTRIES_H
#define SOLVERS_PROGRAM_RUN_FILE_ENTRIES_H

#include "program/run_file/run_file.h"

enum { FROM_COMMAND_LINE = 0, FROM_DEFAULT = -1 };

typedef struct {
    char *key, *value; /* The value is empty where the command line takes the key out. */
    char *written;     /* The value before its path was made absolute, or NULL. */
    char *input;       /* The file that the value names, or NULL. */
    int line;          /* Or one of the above. */
    bool added;        /* The command line gives it, and the file does not. */
} run_entry;

struct run_file {
    char *path;
    run_entry *entries;
    int count;
    const char *const *variables; /* The solver's, or NULL. */
    hw_parameter *parameters;     /* Their strings are the entries'. */
    bool *used_parameters;        /* Whether any value that has been read so far uses each. */
    int parameter_count;
};

run_entry *run_entry_find(const run_file *file, const char *key);

/** Copies both strings. Pointers to entries do not survive it. */
void run_entry_add(run_file *file, const char *key, const char *value, int line);

/** Whether a key belongs to the section of another key, or to a section given by name. */
bool run_same_section(const char *key, const char *other);

/** How many bytes of a user's text a message shows. It never ends inside a UTF-8 character. */
int run_quoted_length(const char *text);

/** Record the formatted text after "heat.ini:14: " or the like, and return HW_ERR_ARGUMENT. */
hw_status run_line_error(const run_file *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif

/* The inside of a run file, for the run_*.c files alone. */
#ifndef SOLVERS_PROGRAM_RUN_FILE_ENTRIES_H
#define SOLVERS_PROGRAM_RUN_FILE_ENTRIES_H

#include "program/run_file/run_file.h"
#include "program/tables/function.h"

enum { FROM_COMMAND_LINE = 0, FROM_DEFAULT = -1 };

typedef struct {
    char *key, *value; /* The value is empty where the command line takes the key out. */
    char *written;     /* The value before its path was made absolute, or NULL. */
    char *input;       /* The file that the value names, or NULL. */
    int line;          /* Or one of the above. */
    bool added;        /* The command line gives it, and the file does not. */
    bool used;         /* It defines a name, which a value that has been read uses. */
} run_entry;

/* The entries of [parameters] or the like that have a value. */
typedef struct {
    run_entry **entries;
    int count;
} run_definitions;

/* The first `count` of the [tables]. They are read in order, so that the numbers of one may use those above it. */
typedef struct {
    table_function **tables;
    hw_function *functions;
    int count;
    bool reading;
} run_tables;

struct run_file {
    char *path;
    run_entry *entries;
    int count;
    char **sections; /* Such as "region.die". Until the file is resolved, all that look like one. */
    int section_count;

    run_definitions parameters, tables, maps;
    run_tables *loaded;
    hw_parameter *parameter_texts; /* Their strings are the entries'. */
    const char **variables;        /* The solver's `variable_count`, then the maps, then NULL. */
    int variable_count;
};

/** What follows the first dot of an entry's key. */
const char *run_entry_name(const run_entry *entry);

run_entry *run_entry_find(const run_file *file, const char *key);

/** Copies both strings. Pointers to entries do not survive it. */
void run_entry_add(run_file *file, const char *key, const char *value, int line);

/** Whether a key starts with the section and a dot. */
bool run_in_section(const char *key, const char *section);

/** The length of a key's section in a resolved file: that of "grid", or of "region.die". */
int run_section_length(const run_file *file, const char *key);

/** Remember the first two parts of a heading or key as a named section, unless they are known. */
void run_section_add(run_file *file, const char *key);

/** The rule that admits the key, or NULL. */
const run_key *run_rule_find(const run_key *const *tables, const char *key);

/** Refuse unknown keys, spell the others as their rules and sections do, and keep only the real named sections. */
hw_status run_keys_match(run_file *file, const run_key *const *tables);

/** Read the tables that are not yet loaded. */
hw_status run_tables_load(const run_file *file);
void run_tables_destroy(run_tables *loaded);

/** The length of the first value of a list. */
size_t run_item_length(const char *item);

/** Where a comment starts, or the end. */
size_t run_before_comment(const char *text);

/** Whether the first `length` bytes hold a Unicode character that shows as a space or as nothing. */
bool run_has_invisible(const char *text, size_t length);

/** How many bytes of a user's text a message shows. It never ends inside a UTF-8 character. */
int run_quoted_length(const char *text);

/** Record the formatted text after "heat.ini:14: " or the like, and return HW_ERR_ARGUMENT. */
hw_status run_line_error(const run_file *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif

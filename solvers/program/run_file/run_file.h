/* Run files: INI text and command-line overrides, checked against a solver's keys.
 *
 * A key is written "section.name", or in a named section such as [region.die], "region.die.name". Letter case makes no
 * difference. All calls are local and need no MPI. Failures are HW_ERR_ARGUMENT, with a message that starts with the
 * place where the value was given. */
#ifndef SOLVERS_PROGRAM_RUN_FILE_RUN_FILE_H
#define SOLVERS_PROGRAM_RUN_FILE_RUN_FILE_H

#include <halowave/graph.h>
#include <stdbool.h>
#include <stdio.h>

enum { RUN_FILE_BYTES = 1 << 20, RUN_LINE_BYTES = 16000, RUN_FILE_KEYS = 2000, RUN_FILE_MAPS = 16 };

typedef enum {
    KEY_PLAIN,
    KEY_PATH,         /**< Names a file to read. The path is made absolute. */
    KEY_WORD_OR_PATH, /**< A keyword, or if it holds a '.' or a '/', a path. */
    KEY_FIELD,        /**< An expression or a map: FILE:/DATASET, FILE.tif, FILE.tiff or FILE.npy, made absolute. */
    KEY_RECORD,       /**< FILE or FILE:NAME, whose path is made absolute. Either may hold colons. */
    KEY_TABLE,        /**< Rows of numbers, or FILE[:COLUMN], whose path is made absolute. */
    KEY_ALTERNATIVE   /**< Given on the command line, it takes its section's other alternatives out of the file. */
} run_key_kind;

/** "section.*" admits any name. In "region.*.box" and "region.*.contact.*", a * admits one without a dot. Such names
 *  keep their letter case, and such keys have no default. A solver that lists "maps.*" has maps. */
typedef struct {
    const char *key;
    const char *fallback; /**< The default, or NULL if there is none or the solver works it out. */
    const char *help;     /**< One line for `halowave keys`. */
    run_key_kind kind;
} run_key;

typedef struct run_file run_file;

/* Making one */

/** Read a run file's bytes into a string for free(). */
hw_status run_file_read(const char *path, char **text);

/** Parse `text`. `path` names it in messages, and input paths are relative to its folder. */
hw_status run_file_parse(const char *path, const char *text, run_file **file);

/** Apply "section.key=value" from the command line. An empty value takes the key out. */
hw_status run_file_override(run_file *file, const char *assignment);

/** Refuse keys that are in none of the NULL-terminated `tables`, add the defaults and make input paths absolute. */
hw_status run_file_resolve(run_file *file, const run_key *const *tables);

/** Make a resolved run file's [parameters], [tables] and [maps] usable in its values. Tables are read when first
 * needed.
 *
 *  `variables` are all those of the solver. The list ends with NULL, or is NULL, like the other lists of names here. */
void run_file_define_names(run_file *file, const char *const *variables);

/** Refuse a mistake in any table or map, used or not, and a name that another, a variable or one of the `datasets`
 *  has. */
hw_status run_file_check_names(const run_file *file, const char *const *datasets);

/** Refuse a mistake in any parameter. One may use the variables and the maps. */
hw_status run_file_check_parameters(const run_file *file);

/** Once every value has been read, refuse one of them that only the command line gives and that no value uses.
 *
 *  Any name is a valid key of their sections, so a misspelt override would otherwise pass unseen. */
hw_status run_file_check_added_names(const run_file *file);

/** Refuse an output that is the resolved run file itself, or a file that it reads. */
hw_status run_file_spare_inputs(const run_file *file, const char *output);

/** The path of the input at `position` among a resolved run file's, and its key; NULL past the last. */
const char *run_file_input_at(const run_file *file, int position, const char **key);

/** Refuse a resolved run file that names a file which a later process could not read, such as a pipe. */
hw_status run_file_check_inputs(const run_file *file);

/** INI text that gives the same run from any folder, for free(). It leaves defaults out, so that they still count as
 *  such. */
char *run_file_format(const run_file *file);

/** The same with the defaults, with [tuning] turned into comments, so that it also runs on any rank count and
 *  processor, and without [restart], which concerns one attempt and not the run. */
char *run_file_record(const run_file *file);

/** The [tuning] that such a text has in comments, for run_file_destroy(). The text may be NULL, or anything else. */
run_file *run_file_recorded_tuning(const char *path, const char *record);

void run_file_destroy(run_file *file);

/* Reading values. Each call fails if the key has neither a value nor a default. */

/** The value or default, or NULL. Valid as long as the file. */
const char *run_file_find(const run_file *file, const char *key);

/** The key at `position` among those that start with `section` and a dot, in the order given, or NULL past the last.
 *
 *  So those of "region.die" include those of "region.die.contact". A NULL section means all keys. */
const char *run_file_key_at(const run_file *file, const char *section, int position);

/** The named section at `position` in a resolved file, such as "region.die" of the family "region"; NULL past the last.
 *
 *  Each has the place and the spelling of its first appearance. One without a value does not count. */
const char *run_file_section_at(const run_file *file, const char *family, int position);

/** The [maps], in the order given: keys such as "maps.pores", and names such as "pores". */
int run_file_map_count(const run_file *file);
const char *run_file_map_key(const run_file *file, int position);
const char *run_file_map_name(const run_file *file, int position);

/** Whether a resolved KEY_FIELD, or a key of [maps], names a file. Then run_file_input gives that. */
bool run_file_names_map(const run_file *file, const char *key);

/** Whether the value is `word`, ignoring letter case. */
bool run_file_is(const run_file *file, const char *key, const char *word);

/** Whether the value is a default that no one gave. */
bool run_file_is_default(const run_file *file, const char *key);

hw_status run_file_text(const run_file *file, const char *key, const char **text);

/** The value's position in the NULL-terminated `words`. */
hw_status run_file_choice(const run_file *file, const char *key, const char *const *words, int *choice);

/** A whole number from `least` to `most`. It may be written like 1e6. */
hw_status run_file_integer(const run_file *file, const char *key, int64_t least, int64_t most, int64_t *value);

/** A finite number, which may be written as a constant expression such as 2*pi. */
hw_status run_file_number(const run_file *file, const char *key, double *value);
hw_status run_file_positive(const run_file *file, const char *key, double *value);

/** Lists of 1 to `capacity` such values, parted by spaces or commas. Spaces around an operator part nothing. */
hw_status run_file_integers(const run_file *file, const char *key, int64_t least, int64_t most, int capacity,
                            int64_t *values, int *count);
hw_status run_file_numbers(const run_file *file, const char *key, int capacity, double *values, int *count);

/** The `count` values of such a list as text. One free() releases `*items` and its strings. NULL after a failure. */
hw_status run_file_split_list(const run_file *file, const char *key, int capacity, char ***items, int *count);

/** The length up to the first of the `stops` that is outside brackets; for a word, up to a space or a comma. */
size_t run_length_before(const char *text, const char *stops);
size_t run_word_length(const char *word);

/** Refuse a list with a comma between two digits. It is for lists where that is more likely one number than two. */
hw_status run_file_refuse_tight_comma(const run_file *file, const char *key);

/** An expression in the file's parameters and tables and in `variables`, from `text`, which is the value of `key`
 *  or a part of it. Maps are variables too. The solver's other variables and the other maps are refused.
 *  After a failure the expression is NULL. */
hw_status run_file_expression(const run_file *file, const char *key, const char *text, const char *const *variables,
                              hw_expression **expression);

/** Flags for the parameters and then the tables that values use. */
typedef uint8_t run_usage[RUN_FILE_KEYS];

/** Likewise a node of a graph, in a language whose words are its variables and the maps. It adds to `usage`. */
hw_status run_file_term(const run_file *file, const char *key, const char *text, hw_graph *graph, hw_language language,
                        run_usage usage, int *node);

/** For a language that the library parses: give a descriptor the parameters and tables, and afterwards note which of
 *  them it used. */
hw_status run_file_offer_names(const run_file *file, hw_expression_desc *desc);
void run_file_note_usage(const run_file *file, const run_usage usage);

/** Note that a value uses a map, for run_file_check_added_names. */
void run_file_use_map(const run_file *file, int position);

/** Likewise, the finite value of a number or of an expression without variables. */
hw_status run_file_constant(const run_file *file, const char *key, const char *text, double *value);

/** Refuse the key's expression if it reads a table past its last row at some time from 0 to `end`, or if it
 *  takes a file's Unix times or day numbers for t.
 *
 *  `time_variable` is the position of t among the expression's variables. The expression may be NULL. */
hw_status run_file_check_tables(const run_file *file, const char *key, const hw_expression *expression,
                                int time_variable, double end);

/** Likewise if it calls a table with plain t, and the table's file has another unit than output.time_units, or s. */
hw_status run_file_check_table_units(const run_file *file, const char *key, const hw_expression *expression,
                                     int time_variable);

/** The file that a resolved key names, or NULL. `name` becomes what follows that and a colon, or NULL. */
const char *run_file_input(const run_file *file, const char *key, const char **name);

/** In FILE:/DATASET, the colon between the two; NULL in an expression. */
const char *run_file_dataset_colon(const char *value);

/** Record "heat.ini:14: time.step = 10 " followed by the formatted text, and return HW_ERR_ARGUMENT. */
hw_status run_file_error(const run_file *file, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Writing a run's identity, which a resumed run must share */

/** A space, then the number: exact, and as short as the user wrote it. */
void run_print_number(FILE *stream, double number);

/** A space, then the text in lower case and without spaces. */
void run_print_squeezed(FILE *stream, const char *text);

/** A line break and "parameters.name = value" for each parameter that any of the expressions uses, and likewise a
 *  checksum of each such table. Some of the expressions may be NULL. */
void run_file_print_parameters(const run_file *file, const hw_expression *const *expressions, int count, FILE *stream);
void run_file_print_usage(const run_file *file, const run_usage usage, FILE *stream);

#endif

#include "program/commands/table_of_outputs.h"

#include "program/allocate.h"
#include "program/commands/output_list.h"
#include "program/commands/solvers.h"
#include "program/inspect/csv.h"
#include "program/inspect/results.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    named_cells files, keys, results;
    int unfinished, comparisons;
} outputs_table;

static void add_keys(named_cells *keys, const run_file *settings)
{
    const char *key;
    for (int position = 0; (key = run_file_key_at(settings, NULL, position)); position++)
        named_cells_set(keys, key, run_file_find(settings, key));
}

/* What `halowave keys` gives as a fixed default in a key's help: "WORD (default)", "(default 1)" or
 * "(default 1 each)". A run file does not record these. Returns NULL, or text for free(). */
static char *stated_default(const char *help, int axes)
{
    const char *mark = strstr(help, " (default)"), *word = mark;
    while (word && word > help && word[-1] != ' ') word--;
    if (mark) return allocated(strndup(word, mark - word));
    if (!(mark = strstr(help, "(default "))) return NULL;
    word = mark + strlen("(default ");
    const int length = (int)strcspn(word, " )");
    if (word[length] == ')') return allocated(strndup(word, length));
    if (strcmp(word + length, " each)") != 0 || axes == 0) return NULL;
    char *list = allocate_text("%.*s %.*s %.*s ", length, word, length, word, length, word);
    list[(axes < 3 ? axes : 3) * (length + 1) - 1] = '\0';
    return list;
}

static void add_stated_defaults(named_cells *keys, const solver *maker, const run_file *settings, const hw_reader *file)
{
    int axes = 0;
    for (hw_index which = 0; which < file->array_count; which++) axes += file->arrays[which]->role == HW_ARRAY_AXIS;
    for (const run_key *key = maker->keys; key->key; key++) {
        const bool is_replaced = strcmp(key->key, "grid.size") == 0 && run_file_find(settings, "grid.x");
        if (is_replaced || strchr(key->key, '*') || run_file_find(settings, key->key)) continue;
        char *value = stated_default(key->help, axes);
        if (value) named_cells_set(keys, key->key, value);
        free(value);
    }
}

static hw_status add_output(outputs_table *self, const hw_reader *file)
{
    named_cells_set(&self->files, "file", file->path);
    named_cells_set(&self->files, "state", file->kind == HW_FILE_FINISHED ? "finished" : "unfinished");
    self->unfinished += file->kind != HW_FILE_FINISHED;
    self->comparisons += inspect_is_comparison(file);
    run_file *settings = NULL, *tuning = run_file_recorded_tuning(file->path, file->run_file);
    const solver *maker = NULL;
    /* Loading adds the defaults of keys that are newer than the file. A user's own program may have put anything in the
     * attribute. */
    if (!file->run_file || solver_load(file->path, file->run_file, 0, NULL, &settings, &maker) != HW_OK) {
        run_file_destroy(settings);
        settings = inspect_settings(file);
        maker = NULL;
    }
    add_keys(&self->keys, settings);
    if (maker) add_stated_defaults(&self->keys, maker, settings, file);
    add_keys(&self->keys, tuning);
    hw_status status = maker && maker->tabulate ? maker->tabulate(settings, file, &self->results) : HW_OK;
    if (status == HW_OK) status = results_add_common(&self->results, file, settings);
    run_file_destroy(settings);
    run_file_destroy(tuning);
    return status;
}

/* Numbers count by their values, so that a default of 1e-8 is no other than a given 1e-08. */
static bool are_same(const char *one, const char *other)
{
    if (!one || !other) return one == other;
    if (strcmp(one, other) == 0) return true;
    const bool are_whole = !strpbrk(one, ".eE") && !strpbrk(other, ".eE"); /* and perhaps beyond a double, as seeds */
    return csv_is_number(one) && csv_is_number(other) &&
           (are_whole ? strtold(one, NULL) == strtold(other, NULL) : strtod(one, NULL) == strtod(other, NULL));
}

static bool is_shown(const named_column *key, int rows, command_list shown)
{
    for (int at = 0; at < shown.count; at++)
        if (strcasecmp(shown.words[at], key->name) == 0) return true;
    for (int row = 1; row < rows; row++)
        if (!are_same(key->cells[row], key->cells[0])) return true;
    return false;
}

static void print_result(FILE *stream, const char *text)
{
    fputs(text, stream);
}

/* Row -1 is the headings. */
static void print_cell(const named_column *column, int row, void (*print)(FILE *, const char *))
{
    if (row < 0)
        csv_print_text(stdout, column->name);
    else if (column->cells[row])
        print(stdout, column->cells[row]);
}

static hw_status print_table(const outputs_table *self, command_list shown)
{
    const int rows = self->files.rows;
    bool *wanted = allocate(self->keys.count + 1, sizeof *wanted);
    for (int at = 0; at < self->keys.count; at++) wanted[at] = is_shown(&self->keys.columns[at], rows, shown);
    for (int row = -1; row < rows && !ferror(stdout); row++) {
        for (int at = 0; at < self->files.count; at++) {
            if (at > 0) putchar(',');
            print_cell(&self->files.columns[at], row, csv_print_text);
        }
        for (int at = 0; at < self->keys.count; at++) {
            if (!wanted[at]) continue;
            putchar(',');
            print_cell(&self->keys.columns[at], row, csv_print_value);
        }
        for (int at = 0; at < self->results.count; at++) {
            putchar(',');
            print_cell(&self->results.columns[at], row, print_result);
        }
        putchar('\n');
    }
    free(wanted);
    return csv_finish_output();
}

static hw_status fill_and_print(outputs_table *self, const output_list *outputs, command_list shown)
{
    for (int row = 0; row < outputs->count; row++) {
        self->files.row = self->keys.row = self->results.row = row;
        hw_reader *file = NULL;
        hw_status status = inspect_open(outputs->paths[row], &file);
        if (status == HW_OK) status = add_output(self, file);
        hw_reader_close(file);
        HW_TRY(status);
    }
    for (int at = 0; at < shown.count; at++)
        if (named_cells_find(&self->keys, shown.words[at]) < 0)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "no output has the key %s. halowave info --run-file shows those of one.",
                                shown.words[at]);
    if (self->unfinished > 0)
        fprintf(stderr, "halowave: %d of the %d outputs %s unfinished, with the results so far.\n", self->unfinished,
                outputs->count, self->unfinished == 1 ? "is" : "are");
    if (self->comparisons > 0)
        fprintf(stderr,
                "halowave: %d of the %d outputs %s from compare. Timings are not in this table, but under "
                "/compare in each, and in compare --json.\n",
                self->comparisons, outputs->count, self->comparisons == 1 ? "is" : "are");
    output_list_note_omissions(outputs);
    return print_table(self, shown);
}

hw_status table_of_outputs_print(command_list paths, command_list shown)
{
    output_list outputs;
    hw_status status = output_list_create(paths.words, paths.count, &outputs);
    const int rows = outputs.count;
    outputs_table self = {{.rows = rows}, {.rows = rows, .ignores_case = true}, {.rows = rows}, 0, 0};
    if (status == HW_OK) status = fill_and_print(&self, &outputs, shown);
    named_cells_release(&self.files);
    named_cells_release(&self.keys);
    named_cells_release(&self.results);
    output_list_release(&outputs);
    return status;
}

#include "program/commands/sweep_outputs.h"

#include "program/allocate.h"

#include <halowave/output.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    dev_t device;
    ino_t inode;
    int owner; /* The case. */
} existing_file;

struct sweep_outputs {
    int count;
    existing_file files[];
};

sweep_outputs *sweep_outputs_find(const sweep *cases, const char *stem, const char *extension)
{
    sweep_outputs *self = allocate(1, sizeof *self + sizeof *self->files * cases->cases * HW_FILE_KINDS);
    for (int owner = 0; owner < cases->cases; owner++) {
        char *output = sweep_output(cases, stem, extension, owner);
        for (hw_output_file which = 0; which < HW_FILE_KINDS; which++) {
            char *path = allocated(hw_output_file_path(output, which));
            struct stat found;
            if (stat(path, &found) == 0)
                self->files[self->count++] = (existing_file){found.st_dev, found.st_ino, owner};
            free(path);
        }
        free(output);
    }
    return self;
}

void sweep_outputs_destroy(sweep_outputs *self)
{
    free(self);
}

hw_status sweep_outputs_spare_inputs(const sweep_outputs *self, const run_file *file)
{
    const char *key, *path;
    for (int position = 0; (path = run_file_input_at(file, position, &key)); position++) {
        struct stat input;
        if (stat(path, &input) != 0) continue;
        for (const existing_file *old = self->files; old < self->files + self->count; old++)
            if (old->device == input.st_dev && old->inode == input.st_ino)
                return run_file_error(file, key, "would be overwritten by case %d of the sweep. Give -o another name.",
                                      old->owner);
    }
    return HW_OK;
}

/* An update over a tile, by the block interpreter. It is the reference for generated code. */
#ifndef HWI_TILE_INTERPRETER_H
#define HWI_TILE_INTERPRETER_H

#include "expression/update.h"

typedef struct hwi_tile_interpreter hwi_tile_interpreter;

/* With memory for so many threads at once. The update must outlive it. NULL for want of memory. */
hwi_tile_interpreter *hwi_tile_interpreter_create(const hwi_update *update, hw_isa isa, int threads);
void hwi_tile_interpreter_destroy(hwi_tile_interpreter *self);

/* `variables` holds the uniform ones, by hwi_variable_number. An output may be an input that is read at the cell alone.
 */
void hwi_tile_interpreter_run(hwi_tile_interpreter *self, const hw_tile *tile, const double *variables);

#endif

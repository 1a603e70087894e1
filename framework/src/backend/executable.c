#include "backend/executable.h"

#include <stdlib.h>

/* FNV-1a. */
uint64_t hwi_function_key(const char *function)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *function; function++) hash = (hash ^ (unsigned char)*function) * UINT64_C(0x100000001B3);
    return hash;
}

static hwi_generated_function *find_precompiled(const hwi_update *update, hw_isa isa, const hw_precompiled *precompiled)
{
    char *function = precompiled ? hwi_generate_function(update, isa) : NULL;
    if (!function) return NULL;
    const uint64_t key = hwi_function_key(function);
    free(function);
    for (int64_t i = 0; i < precompiled->count; i++)
        if (precompiled->keys[i] == key) return (hwi_generated_function *)precompiled->functions[i];
    return NULL;
}

static char *write_module(const void *update, hw_isa isa)
{
    char *function = hwi_generate_function(update, isa), *source = NULL;
    if (function && asprintf(&source, "%svoid hw_generated%s", hwi_generated_preamble, function) < 0) source = NULL;
    free(function);
    return source;
}

/* The interpreter loses about 0.25 ns on each operation of a cell, and repeats the functions that generated code takes
 * once for a row or a column.  */
static double saved_seconds(const hwi_update *update, double cells)
{
    double cell_seconds = 0;
    for (const hwi_node *node = update->graph.nodes; node < update->graph.nodes + update->graph.count; node++) {
        const uint32_t varying = node->variables & HWI_VARYING;
        const bool hoisted = varying == 1 ? update->dimensions > 1 : !hwi_varies_along_x(node);
        if (varying) cell_seconds += hoisted && hwi_is_function(node->operation) ? 3e-9 : 0.25e-9;
    }
    return cells * cell_seconds / hwi_module_slowdown(update->graph.count);
}

hw_status hwi_executable_use(hwi_executable *self, hw_isa isa, hwi_generated_function *generated)
{
    const hwi_graph *graph = &self->update.graph;
    if (!(self->numbers = malloc(graph->count * sizeof *self->numbers))) return hwi_out_of_memory("a kernel");
    for (int i = 0; i < graph->count; i++) self->numbers[i] = graph->nodes[i].number;
    self->isa = isa;
    self->generated = generated;
    self->function = hwi_function_values_for(isa);
    return HW_OK;
}

hw_status hwi_executable_compile(hwi_executable *self, MPI_Comm comm, const hw_options *options,
                                 const hw_precompiled *precompiled, double cells)
{
    const hw_isa isa = hw_options_isa(options);
    hwi_generated_function *generated = find_precompiled(&self->update, isa, precompiled);
    int all_have_it = generated != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_LAND, comm);
    if (!all_have_it) {
        const double saved = saved_seconds(&self->update, cells) / hw_options_threads(options);
        self->module = hwi_module_load(comm, options, saved, write_module, &self->update);
        if (self->module) generated = (hwi_generated_function *)hwi_module_entry(self->module);
    }
    return hw_error_agree(comm, hwi_executable_use(self, isa, generated));
}

void hwi_executable_release(hwi_executable *self)
{
    hwi_tile_interpreter_destroy(self->interpreter);
    hwi_module_unload(self->module);
    hwi_update_release(&self->update);
    free(self->numbers);
}

void hwi_update_cache(const hwi_update *update, const hw_options *options, const hw_precompiled *precompiled,
                      double cells)
{
    if (!find_precompiled(update, HW_ISA_PORTABLE, precompiled))
        hwi_module_cache(options, saved_seconds(update, cells), write_module, update);
}

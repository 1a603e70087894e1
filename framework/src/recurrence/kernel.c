#include "recurrence/kernel.h"

#include "backend/executable.h"
#include "expression/token.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t table_cells(const hwi_sweep_shape *shape)
{
    return (uint64_t)shape->cells[0] * (uint64_t)shape->cells[1] * (uint64_t)shape->cells[2];
}

/* Where sweeps differ from lane to lane, they take the place of the third index of a 2D table. */
static void note_fault(const hwk_fronts *fronts, hw_index front, hw_index lane)
{
    const hwi_formula_kernel *self = fronts->params;
    uint64_t place = (uint64_t)fronts->sweep;
    for (int axis = 2; axis >= 0; axis--)
        place = place * (uint64_t)self->shape->cells[axis] +
                (uint64_t)(fronts->index[axis] + front * fronts->per_front[axis] + lane * fronts->per_lane[axis]);
    uint64_t first = atomic_load_explicit(self->first_fault, memory_order_relaxed);
    while (place < first && !atomic_compare_exchange_weak(self->first_fault, &first, place)) continue;
}

/* The interpreter loses about 0.4 ns on each operation of a cell, and far more on short fronts. */
static double saved_seconds(const hw_recurrence *recurrence, double sweeps)
{
    const double nodes = recurrence->rule.graph.count, all = nodes + recurrence->start.graph.count;
    const hw_box *computed = &recurrence->shape.computed;
    const double front = (double)hwi_clamp(hwi_min(hwi_box_width(computed, 0), hwi_box_width(computed, 1)), 1, 64);
    return sweeps * (double)hw_box_cells(*computed) * nodes * (0.4e-9 + 5e-9 / front) / hwi_module_slowdown(all);
}

static bool describe(const hwi_formula *formula, hw_isa isa, hwi_formula_kernel *kernel)
{
    double *numbers = calloc(formula->graph.count, sizeof *numbers);
    kernel->head = (hwi_formula_head){numbers, hwi_function_values_for(isa), note_fault};
    kernel->formula = formula;
    kernel->in_order = hwi_interpret_in_order;
    kernel->at_once = hwi_interpret_at_once;
    for (int i = 0; numbers && i < formula->graph.count; i++) {
        const hwi_node *node = &formula->graph.nodes[i];
        memcpy(&numbers[i], &node->number, sizeof *numbers);
        if (node->operation != HWI_NUMBER) continue;
        if (formula->type == HW_F32) memcpy(&numbers[i], &(float){(float)node->number}, sizeof(float));
        if (formula->type == HW_I32) memcpy(&numbers[i], &(uint32_t){(uint32_t)node->whole}, sizeof(uint32_t));
    }
    return numbers;
}

static hwi_entry *find_precompiled(const hw_recurrence_wave_desc *desc, hw_isa isa)
{
    char *source = desc->precompiled ? hwi_recurrence_source(desc->recurrence, isa) : NULL;
    const uint64_t key = source ? hwi_function_key(source) : 0;
    hwi_entry *found = NULL;
    for (const hw_precompiled *const *code = desc->precompiled; source && *code; code++)
        if ((*code)->keys[0] == key) found = (*code)->functions[0];
    free(source);
    return found;
}

/* NULL means "interpret". */
static hwi_entry *load_code(MPI_Comm comm, const hw_recurrence_wave_desc *desc, const hw_options *options,
                            hwi_module **module)
{
    hwi_entry *entry = find_precompiled(desc, hw_options_isa(options));
    int ranks, all_have_it = entry != NULL;
    MPI_Comm_size(comm, &ranks);
    MPI_Allreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_LAND, comm);
    if (all_have_it) return entry;
    const double saved = saved_seconds(desc->recurrence, (double)desc->sweeps) / ranks / hw_options_threads(options);
    *module = hwi_module_load(comm, options, saved, hwi_recurrence_source, desc->recurrence);
    return *module ? hwi_module_entry(*module) : NULL;
}

hw_status hwi_kernels_load(MPI_Comm comm, const hw_recurrence_wave_desc *desc, const hw_options *options,
                           hwi_recurrence_kernels *self)
{
    const hw_recurrence *recurrence = desc->recurrence;
    const hw_isa isa = hw_options_isa(options);
    const bool described =
        describe(&recurrence->rule, isa, &self->rule) && describe(&recurrence->start, isa, &self->start);
    HW_TRY(hw_error_agree(comm, described ? HW_OK : hwi_out_of_memory("a recurrence")));
    self->rule.shape = self->start.shape = &recurrence->shape;
    self->rule.first_fault = &self->rule_fault;
    self->start.first_fault = &self->start_fault;
    self->rule_fault = self->start_fault = HWI_NO_FAULT;
    hwi_front_function *(*function)(int) =
        (hwi_front_function * (*)(int)) load_code(comm, desc, options, &self->module);
    if (!function) return HW_OK;
    self->rule.in_order = function(HWI_RULE_IN_ORDER);
    self->rule.at_once = function(HWI_RULE_AT_ONCE);
    self->rule.walk = function(HWI_RULE_WALK);
    self->start.at_once = function(HWI_START_AT_ONCE);
    return HW_OK;
}

void hwi_kernels_release(hwi_recurrence_kernels *kernels)
{
    hwi_module_unload(kernels->module);
    free((void *)kernels->rule.head.numbers);
    free((void *)kernels->start.head.numbers);
}

static bool has_powers(const hwi_formula *formula)
{
    bool found = false;
    for (int i = 0; i < formula->graph.count; i++) found |= formula->graph.nodes[i].operation == HWI_POWER;
    return found;
}

hw_status hwi_kernels_check(MPI_Comm comm, const hwi_recurrence_kernels *kernels)
{
    if (kernels->rule.formula->fault < 0 && kernels->start.formula->fault < 0) return HW_OK;
    uint64_t faults[2] = {kernels->start_fault, kernels->rule_fault};
    MPI_Allreduce(MPI_IN_PLACE, faults, 2, MPI_UINT64_T, MPI_MIN, comm);
    const bool in_start = faults[0] != HWI_NO_FAULT;
    const uint64_t place = faults[!in_start];
    if (place == HWI_NO_FAULT) return HW_OK;
    const hwi_sweep_shape *shape = kernels->rule.shape;
    char where[128] = "";
    uint64_t stride = table_cells(shape);
    for (int axis = shape->dimensions - 1, used = 0; axis >= 0; axis--) {
        stride /= (uint64_t)shape->cells[axis];
        used += snprintf(where + used, sizeof where - used, "%s%c = %llu", used ? ", " : "",
                         hwi_index_name(shape->dimensions, axis),
                         (unsigned long long)(place / stride % (uint64_t)shape->cells[axis]));
    }
    const char *also =
        has_powers(in_start ? kernels->start.formula : kernels->rule.formula) ? ", or a negative power," : "";
    if (in_start) return hw_error_set(HW_ERR_FAILED, "the start has an integer division by 0%s at %s.", also, where);
    return hw_error_set(HW_ERR_FAILED, "the recurrence has an integer division by 0%s at %s in sweep %llu.", also,
                        where, (unsigned long long)place / table_cells(shape) + 1);
}

void hw_recurrence_cache(const hw_recurrence *recurrence, const hw_options *options, hw_index sweeps)
{
    hwi_module_cache(options, saved_seconds(recurrence, (double)sweeps), hwi_recurrence_source, recurrence);
}

hw_status hw_recurrence_write_source(const hw_recurrence *recurrence, hw_isa isa, const char *symbol, FILE *file)
{
    const hwi_token name = hwi_token_read(symbol);
    if (name.kind != HWI_TOKEN_NAME || name.start != symbol || symbol[name.length] || isa > HW_ISA_AVX512)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "hw_recurrence_write_source needs an hw_isa, and a C name for its symbol.");
    char *source = hwi_recurrence_source(recurrence, isa);
    if (!source) return hwi_out_of_memory("a recurrence's code");
    fprintf(file,
            "#define hw_generated %s_code\n%s"
            "const struct { index_t count; const __UINT64_TYPE__ *keys; void (*const *functions)(void); } %s = {\n"
            "    1, (const __UINT64_TYPE__[]){0x%" PRIx64
            "u}, (void (*const[])(void)){(void (*)(void))hw_generated}};\n",
            symbol, source, symbol, hwi_function_key(source));
    free(source);
    return fflush(file) == 0 && !ferror(file) ? HW_OK : hw_error_set(HW_ERR_IO, "cannot write a recurrence's code.");
}

/* Compiling a text stage before it runs: into the cache, or with the program. */
#include "backend/executable.h"
#include "expression/token.h"
#include "text_stage/description.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { ISAS = HW_ISA_AVX512 + 1 };

hw_status hw_text_stage_cache(const hw_text_stage_desc *given, const hw_options *options, double cells)
{
    hw_text_stage_desc desc;
    hwi_update update;
    const hw_status status = hwi_text_stage_parse(NULL, given, &desc, &update);
    if (status == HW_OK)
        hwi_update_cache(&update, options, desc.precompiled, desc.steps ? cells * (double)desc.steps : INFINITY);
    hwi_update_release(&update);
    return status;
}

/* The functions that have been written, each once. */
typedef struct {
    FILE *file;
    struct {
        uint64_t key;
        hw_isa isa;
    } * functions;
    int count;
} source;

static void start_condition(FILE *file, hw_isa isa)
{
    fputs(isa == HW_ISA_PORTABLE ? "#if 1\n" : "#ifdef __x86_64__\n", file);
}

static hw_status write_function(source *self, const hwi_update *update, hw_isa isa)
{
    static const char *const targets[ISAS] = {"", "HW_TARGET_AVX2", "HW_TARGET_AVX512"};
    char *function = hwi_generate_function(update, isa);
    if (!function) return hwi_out_of_memory("generated C");
    self->functions[self->count].key = hwi_function_key(function);
    self->functions[self->count].isa = isa;
    int number = 0;
    while (self->functions[number].key != self->functions[self->count].key) number++;
    if (number == self->count) {
        start_condition(self->file, isa);
        fprintf(self->file, "%s static void generated%d%s#endif\n", targets[isa], self->count++, function);
    }
    free(function);
    return HW_OK;
}

static hw_status write_stage(source *self, const hw_text_stage_desc *given)
{
    hw_text_stage_desc desc;
    hwi_update update;
    hw_status status = hwi_text_stage_parse(NULL, given, &desc, &update);
    for (hw_isa isa = HW_ISA_PORTABLE; status == HW_OK && isa <= HW_ISA_AVX512; isa++)
        status = write_function(self, &update, isa);
    hwi_update_release(&update);
    return status;
}

static void write_table(const source *self, const char *symbol)
{
    for (int keys = 1; keys >= 0; keys--) {
        fputs(keys ? "static const uint64_t keys[] = {\n" : "static void (*const functions[])(void) = {\n", self->file);
        for (int i = 0; i < self->count; i++) {
            start_condition(self->file, self->functions[i].isa);
            if (keys)
                fprintf(self->file, "UINT64_C(%" PRIu64 "),\n#endif\n", self->functions[i].key);
            else
                fprintf(self->file, "(void (*)(void))generated%d,\n#endif\n", i);
        }
        fputs("};\n", self->file);
    }
    fprintf(self->file, "const hw_precompiled %s = {sizeof keys / sizeof *keys, keys, functions};\n", symbol);
}

/* The file may be compiled with any flags, so it forbids those that would change its bits. */
static const char opening[] = "/* Written by hw_text_stage_write_source. */\n"
                              "#include <halowave/text_stage.h>\n"
                              "HWK_REQUIRE_EXACT_ARITHMETIC\n"
                              "#ifndef __clang__\n"
                              "#pragma GCC optimize(\"fp-contract=off\", \"align-loops=64\")\n"
                              "#endif\n"
                              "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n"
                              "#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n"
                              "#pragma GCC diagnostic ignored \"-Wpedantic\"\n";

hw_status hw_text_stage_write_source(const hw_text_stage_desc *descs, int count, const char *symbol, FILE *file)
{
    if (!descs || count < 1 || !symbol || !file)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_text_stage_write_source needs a stage, a symbol and a file.");
    const hwi_token name = hwi_token_read(symbol);
    if (name.kind != HWI_TOKEN_NAME || name.start != symbol || symbol[name.length])
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a symbol is made of ASCII letters, digits and _, and starts with no digit.");
    source self = {file, malloc((size_t)count * ISAS * sizeof *self.functions), 0};
    if (!self.functions) return hwi_out_of_memory("generated C");
    fprintf(file, "%s%s", opening, hwi_generated_preamble);
    hw_status status = HW_OK;
    for (int i = 0; i < count && status == HW_OK; i++)
        status = write_stage(&self, (const hw_text_stage_desc *)((const char *)descs + i * descs->size));
    if (status == HW_OK) write_table(&self, symbol);
    free(self.functions);
    if (status != HW_OK || (fflush(file) == 0 && !ferror(file))) return status;
    return hw_error_set(HW_ERR_IO, "cannot write the generated C.");
}

/* A stage's text is refused with a reason, or becomes C that holds none of the text's own names. */
#include "harness.h"

#include <halowave/text_stage.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size), *source;
    const hw_text_stage_desc desc = {.size = sizeof desc,
                                     .text = text,
                                     .names = (const char *[]){"u", "v", NULL},
                                     .types = (hw_type[]){size % 2 ? HW_F32 : HW_F64, HW_U8},
                                     .dimensions = 2,
                                     .scalars = &(hw_scalar){.name = "rate"},
                                     .scalar_count = 1,
                                     .parameters = &(hw_parameter){"alive", "v[-1,0] + v[1,0] + v[1,1]"},
                                     .parameter_count = 1,
                                     .reductions = &(hw_named_reduction){.name = "total"},
                                     .reduction_count = 1};
    size_t length;
    FILE *file = open_memstream(&source, &length);
    const bool written = accepted(hw_text_stage_write_source(&desc, 1, "kernels", file));
    fclose(file);
    REQUIRE(written == (strstr(source, "hw_precompiled kernels") != NULL));
    REQUIRE(!strstr(source, "alive") && !strstr(source, "total") && !strstr(source, " rate"));
    free(source);
    free(text);
    return 0;
}

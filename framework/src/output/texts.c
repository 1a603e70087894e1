/* Collecting the text attributes of the root group and of datasets. */
#include "output/output.h"

#include <stdlib.h>
#include <string.h>

static hw_status append(hw_output *output, const char *dataset, const char *name, const char *text)
{
    if (!name || !*name || !text) return hw_error_set(HW_ERR_ARGUMENT, "an attribute needs a name and a text.");
    for (hwi_attribute *old = output->attributes; *dataset && old < output->attributes + output->attribute_count;
         old++) {
        if (strcmp(old->dataset, dataset) != 0 || strcmp(old->name, name) != 0) continue;
        free(old->text);
        return (old->text = strdup(text)) ? HW_OK : hwi_out_of_memory("an output");
    }
    hwi_attribute *attributes = realloc(output->attributes, (output->attribute_count + 1) * sizeof *attributes);
    if (!attributes) return hwi_out_of_memory("an output");
    output->attributes = attributes;
    hwi_attribute *added = &attributes[output->attribute_count++];
    *added = (hwi_attribute){strdup(dataset), strdup(name), strdup(text)};
    return added->dataset && added->name && added->text ? HW_OK : hwi_out_of_memory("an output");
}

hw_status hw_output_add_attribute(hw_output *output, const char *name, const char *text)
{
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_add_attribute"));
    return hw_error_agree(output->comm, append(output, "", name, text));
}

static hw_status add_text(hw_output *output, const char *dataset, const char *name, const char *text)
{
    static const char *const of_scales[] = {"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST"};
    if (dataset && dataset[0] == '/') dataset++;
    if (!dataset || (hwi_output_find(output, dataset) < 0 && !hwi_axes_have_name(output, dataset) &&
                     !hwi_log_has_scale(output, dataset)))
        return hw_error_set(HW_ERR_ARGUMENT, "the output has no /%s. Add it before its attributes.",
                            dataset ? dataset : "(null)");
    for (size_t which = 0; name && which < sizeof of_scales / sizeof *of_scales; which++)
        if (strcmp(name, of_scales[which]) == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "HDF5's dimension scales use the attribute %s. Choose another name.",
                                name);
    return append(output, dataset, name, text);
}

/* Only rank 0 knows a log's columns, and only it writes attributes. */
hw_status hw_output_add_text(hw_output *output, const char *dataset, const char *attribute, const char *text)
{
    HW_TRY(hwi_output_require(output, HWI_ADDING, "hw_output_add_text"));
    return hw_error_agree(output->comm, output->rank == 0 ? add_text(output, dataset, attribute, text) : HW_OK);
}

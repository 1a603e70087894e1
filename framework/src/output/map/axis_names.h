/* What names and CF's attributes say about an axis. All pure. */
#ifndef HWI_OUTPUT_AXIS_NAMES_H
#define HWI_OUTPUT_AXIS_NAMES_H

#include <stdbool.h>

/* In the order of the grid's axes. */
typedef enum { HWI_ALONG_X, HWI_ALONG_Y, HWI_ALONG_Z, HWI_ALONG_TIME, HWI_ALONG_UNKNOWN } hwi_along;

typedef struct {
    hwi_along along;
    bool is_angle; /* A longitude or a latitude. */
    bool is_depth; /* Or a pressure. */
} hwi_axis_meaning;

/* Of a name such as "grid_xt" or "GeoX", whose words may be run together with a letter or with "dim" and the like. */
hwi_axis_meaning hwi_axis_of_name(const char *name);

/* Of a phrase such as "depth below the surface", in which only whole words count. */
hwi_axis_meaning hwi_axis_of_phrase(const char *phrase);

hwi_axis_meaning hwi_axis_of_units(const char *units);

/* The first meaning that is known settles the axis, and later ones may add to it. */
void hwi_axis_add(hwi_axis_meaning *known, hwi_axis_meaning later);

#endif

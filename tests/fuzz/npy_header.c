/* The start of a NumPy .npy file. The input is also tried as the dictionary alone, whose length is then right. */
#include "output/raster/npy_header.h"

#include "harness.h"

static void parse(const uint8_t *bytes, size_t size)
{
    hwi_npy_header header;
    if (!accepted(hwi_npy_header_parse(bytes, size, &header))) return;
    double values = 1;
    for (int axis = 0; axis < header.dimensions; axis++) values *= (double)header.shape[axis];
    REQUIRE(values == (double)header.values && values >= 1 && values <= 0x1p48);
    REQUIRE(header.offset > 10 && header.offset <= (hw_index)size);
    const int bits = header.type.bits;
    REQUIRE(bits == 16 || bits == 32 || bits == 64 || (bits == 8 && header.type.kind != HWI_REAL));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    parse(bytes, size);
    const uint8_t prefix[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, size & 255, size >> 8 & 255};
    uint8_t *file = memcpy(allocate(sizeof prefix + size, 1), prefix, sizeof prefix);
    memcpy(file + sizeof prefix, bytes, size);
    parse(file, sizeof prefix + size);
    free(file);
    return 0;
}

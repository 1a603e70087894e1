/* Conway's Life on bytes. */
#include "user.h"

HW_INLINE void life(hw_point_u8 p, const hw_no_params *none)
{
    (void)none;
    uint8_t block = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) block += HW_IN(p, 0, dx, dy, 0);
    HW_OUT(p, 0) = block == 3 || (block == 4 && HW_IN(p, 0, 0, 0, 0));
}
HW_STENCIL(life_kernel, life, u8, 1, 1, hw_no_params);

static double soup(void *context, const hw_index cell[3])
{
    (void)context;
    return noise(cell) < 0.375;
}

int main(int argc, char **argv)
{
    job work = create_job(argc, argv, 2, 0);
    hw_field *alive = add_field(&work, "alive", HW_U8);
    const hw_stage stage = {sizeof stage, &life_kernel, NULL, {alive}, {alive}, .radius = 1, .shape = HW_BOX};
    check(hw_stencil_add_stage(work.stencil, &stage));
    hw_field_fill(alive, soup, NULL);
    time_steps(&work);
    return report(&work, total(alive));
}

#include "time/tableau.h"

/* RK4 keeps the field's value at the start of the step, and the weighted sum of the rates so far. The first substep
 * selects instead of multiplying by 0, so that a NaN left by an earlier run does no harm. */
static const double rk4_nodes[] = {0, 0.5, 0.5, 1}, rk4_weights[] = {1, 2, 2, 1},
                    rk4_advances[] = {0.5, 0.5, 1, 1. / 6};

#define UPDATES(type, real)                                                                         \
    HW_INLINE void euler_##type(hw_point_##type p, const double *step)                              \
    {                                                                                               \
        HW_OUT(p, 0) = HW_IN(p, 1, 0, 0, 0) + (real)*step * HW_IN(p, 0, 0, 0, 0);                   \
    }                                                                                               \
    HW_INLINE void rk4_##type(hw_point_##type p, const double *step)                                \
    {                                                                                               \
        const hw_index substep = HW_STEP(p) & 3;                                                    \
        const real rate = HW_IN(p, 0, 0, 0, 0), value = HW_IN(p, 1, 0, 0, 0);                       \
        const real kept = HW_IN(p, 2, 0, 0, 0), so_far = HW_IN(p, 3, 0, 0, 0);                      \
        const real start = substep == 0 ? value : kept;                                             \
        const real sum = (substep == 0 ? 0 : so_far) + (real)rk4_weights[substep] * rate;           \
        HW_OUT(p, 0) = start + (real)(rk4_advances[substep] * *step) * (substep == 3 ? sum : rate); \
        HW_OUT(p, 1) = start;                                                                       \
        HW_OUT(p, 2) = sum;                                                                         \
    }                                                                                               \
    HW_STENCIL(euler_kernel_##type, euler_##type, type, 2, 1, double);                              \
    HW_STENCIL(rk4_kernel_##type, rk4_##type, type, 4, 3, double)

UPDATES(f64, double);
UPDATES(f32, float);

const hwi_tableau *hwi_tableau_of(int64_t method)
{
    static const double euler_nodes[] = {0};
    static const hwi_tableau euler = {1, euler_nodes, 0, &euler_kernel_f64, &euler_kernel_f32};
    static const hwi_tableau rk4 = {4, rk4_nodes, 2, &rk4_kernel_f64, &rk4_kernel_f32};
    return method == HW_FORWARD_EULER ? &euler : method == HW_RK4 ? &rk4 : NULL;
}

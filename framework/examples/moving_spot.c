/* The heat that a moving Gaussian spot gives to a plate, from its means over each cell and step.
 * Run: ./moving_spot */
#include "example.h"

enum { WIDTH = 200, HEIGHT = 100, STEPS = 50 };

int main(void)
{
    start();
    static double heat[HEIGHT][WIDTH];
    hw_expression *spot;
    hw_footprint *footprint;
    const hw_expression_desc text = {.size = sizeof text,
                                     .text = "exp(-((x - 0.5 - t)^2 + (y - 0.5)^2)/0.02^2)",
                                     .variables = (const char *[]){"x", "y", "z", "t", NULL}};
    check(hw_expression_create(&text, &spot));
    check(hw_footprint_create(spot, NULL, &footprint));

    hw_footprint_desc desc = {.size = sizeof desc,
                              .lattice = {.spacing = {0.01, 0.01, 0, 0.02}, .cells = {WIDTH, HEIGHT, 1, STEPS}},
                              .cells.hi = {WIDTH, HEIGHT, 1}};
    for (; desc.step < STEPS; desc.step++) {
        int64_t terms;
        hw_means_report report;
        check(hw_footprint_find(footprint, &desc, &terms, &report));
        for (int64_t term = 0; term < terms; term++) {
            const hw_box box = hw_footprint_box(footprint, term);
            hw_footprint_add(footprint, term, &heat[box.lo[1]][box.lo[0]], (const hw_index[]){1, WIDTH, 0});
        }
    }
    hw_footprint_destroy(footprint);
    hw_expression_destroy(spot);

    double total = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) total += heat[y][x] * 0.01 * 0.01 * 0.02;
    return finish("heat", total, PI * 0.02 * 0.02, 1e-8);
}

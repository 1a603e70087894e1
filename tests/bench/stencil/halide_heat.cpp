// The heat step in Halide, tiled in time: DEPTH steps are fused in strips, each step sliding along the last axis
// through a few rows or planes of storage. The array has a margin instead of boundary conditions, which favours Halide.
// Usage: halide_heat DIMENSIONS N STEPS DEPTH STRIP. Prints 1e9 cell updates a second; compiling is not timed.
#include <Halide.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace
{
using Halide::Expr;
using Halide::Func;
using Halide::Var;

Func step(const Func &u, const std::vector<Var> &axes)
{
    Expr neighbours;
    for (size_t axis = 0; axis < axes.size(); axis++) {
        std::vector<Expr> below(axes.begin(), axes.end()), above = below;
        below[axis] -= 1;
        above[axis] += 1;
        const Expr pair = u(below) + u(above);
        neighbours = axis ? neighbours + pair : pair;
    }
    Func next;
    next(axes) = Expr(1 - 0.25 * (double)axes.size()) * u(axes) + Expr(0.125) * neighbours;
    return next;
}

// The strips cut the last axis but one.
Func fuse_steps(const Halide::ImageParam &input, int depth, int strip, int band)
{
    const Halide::Target target = Halide::get_jit_target_from_environment();
    const int lanes = target.natural_vector_size<double>();
    const std::vector<Var> axes(input.dimensions());
    const Var &x = axes.front(), &across = axes[axes.size() - 2], &along = axes.back();
    const Var strips, bands, tile;
    std::vector<Func> steps{step(input, axes)};
    while ((int)steps.size() < depth) steps.push_back(step(steps.back(), axes));
    Func last = steps.back();
    steps.pop_back();
    last.tile(across, along, strips, bands, across, along, strip, band).fuse(strips, bands, tile).parallel(tile);
    last.vectorize(x, lanes);
    for (Func &early : steps)
        early.store_at(last, tile)
            .compute_at(last, along)
            .fold_storage(along, 4)
            .align_storage(x, lanes)
            .vectorize(x, lanes);
    last.compile_jit(target);
    return last;
}

double measure(int dimensions, int n, int steps, int depth, int strip)
{
    Halide::ImageParam input(Halide::Float(64), dimensions);
    Func fused = fuse_steps(input, depth, std::min(n, strip), std::min(n, 1024));
    Halide::Buffer<double> arrays[2];
    for (auto &array : arrays) {
        array = Halide::Buffer<double>(std::vector<int>(dimensions, n + 2 * depth));
        array.translate(std::vector<int>(dimensions, -depth));
        for (size_t i = 0; i < array.number_of_elements(); i++) array.data()[i] = 1 + (double)(i % 61);
    }
    const int rounds = std::max(1, steps / depth);
    double updates = 0;
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; round++) {
        input.set(arrays[round % 2]);
        Halide::Buffer<double> inside(
            arrays[1 - round % 2].get()->cropped(std::vector<std::pair<int, int>>(dimensions, {0, n})));
        fused.realize(inside);
        updates += (double)inside.number_of_elements() * depth;
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    return 1e-9 * updates / seconds.count();
}
} // namespace

int main(int argc, char **argv)
{
    if (argc != 6) return 2;
    const auto number = [argv](int which) { return std::atoi(argv[which]); };
    std::printf("%.3f\n", measure(number(1), number(2), number(3), number(4), number(5)));
    return 0;
}

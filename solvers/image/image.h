/* The image solver: a PNG is scaled, rotated, shifted and smoothed. */
#ifndef SOLVERS_IMAGE_H
#define SOLVERS_IMAGE_H

#include "image/warp.h"
#include "program/solver.h"

extern const solver image_solver;

typedef struct {
    const char *path;
    warp_request warp;
    int64_t passes;
} image_request;

hw_status image_read_request(const run_file *file, image_request *request);

extern const run_methods image_run;

/** Write an output's /image as a PNG of the source's kind. Local. */
hw_status image_export(const run_file *file, const char *output, const char *path);

#endif

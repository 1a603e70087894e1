/** halowave: stencils and wavefronts on MPI, OpenMP and SIMD. This header includes all the others. */
#ifndef HALOWAVE_H
#define HALOWAVE_H

#include <halowave/base.h>
#include <halowave/clock.h>
#include <halowave/compiler.h>
#include <halowave/coordinates.h>
#include <halowave/expression.h>
#include <halowave/farm.h>
#include <halowave/field.h>
#include <halowave/graph.h>
#include <halowave/grid.h>
#include <halowave/halo.h>
#include <halowave/integral.h>
#include <halowave/kernel.h>
#include <halowave/multigrid.h>
#include <halowave/options.h>
#include <halowave/outline.h>
#include <halowave/output.h>
#include <halowave/points.h>
#include <halowave/quadrature.h>
#include <halowave/reader.h>
#include <halowave/recurrence.h>
#include <halowave/reduction.h>
#include <halowave/source.h>
#include <halowave/stencil.h>
#include <halowave/stepper.h>
#include <halowave/stop.h>
#include <halowave/sum.h>
#include <halowave/sweep.h>
#include <halowave/text_stage.h>
#include <halowave/visitor.h>
#include <halowave/wave.h>

#endif

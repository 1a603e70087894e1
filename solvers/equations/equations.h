/* Equations and updates that the run file writes out. docs/equations.md is their manual. */
#ifndef SOLVERS_EQUATIONS_EQUATIONS_H
#define SOLVERS_EQUATIONS_EQUATIONS_H

#include "program/solver.h"

extern const solver equations_solver;

#endif

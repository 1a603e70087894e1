/* How large a law in u can get at a place. A law that is 0 at the present u is helped to start, but one that is 0 at
 * every u, as in the pores of a map, must be left alone. */
#ifndef SOLVERS_DIFFUSION_NETWORK_LAW_REACH_H
#define SOLVERS_DIFFUSION_NETWORK_LAW_REACH_H

#include "diffusion/problem/formula.h"

/** Whether a law differs between two cells even at the same u. */
static inline bool law_is_local(expression law)
{
    return formula_uses(law, SPACE_SET | MAP_SET);
}

/** The greatest magnitude of a local law at some widely spread values of u; NULL for any other law. They may all
 *  miss a narrow law, so a reach of 0 must never stop heat that the law would carry. Local. */
expression law_reach(expression law, formula_pool *pool);

#endif

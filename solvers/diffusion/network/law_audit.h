/* Whether the cells and steps resolve the laws that do not come apart from the place or the time, and are sampled.
 *
 * Their samples are compared with their means at the start, at up to 20 marks of the run's progress, and at its end. A
 * source that the cells do not resolve is integrated over them from then on. Any other such law fails the run, once it
 * is clear that its error counts. The marks do not depend on batches, ranks or earlier attempts.
 *
 * All calls are collective, and take NULL for an audit with nothing to do. */
#ifndef SOLVERS_DIFFUSION_NETWORK_LAW_AUDIT_H
#define SOLVERS_DIFFUSION_NETWORK_LAW_AUDIT_H

#include "diffusion/network/network.h"
#include "diffusion/scheme.h"

typedef struct law_audit law_audit;

/** Audit the initial state, whose stable step is given, and apply the outcome. The run has its plan. The arguments
 *  must outlive the audit. Destroy it after a failure too. */
hw_status law_audit_create(network *net, const scheme_context *run, double stable, law_audit **result);
void law_audit_destroy(law_audit *self);

/** Take the source as the saved state says, which an audit or a resume may have changed. */
hw_status law_audit_apply(const law_audit *self);

/** Call these before and after some steps. The first keeps them from passing a mark. */
void law_audit_limit_steps(law_audit *self, stepping *request);
hw_status law_audit_follow(law_audit *self, const stepping *taken);

/** `is_wrong` says that the source must be integrated after all, and the state found again. */
hw_status law_audit_steady_state(law_audit *self, bool *is_wrong);

#endif

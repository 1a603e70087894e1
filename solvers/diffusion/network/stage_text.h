/* The text of a network's stages, with just the terms that its equation has. All calls are local. */
#ifndef SOLVERS_DIFFUSION_NETWORK_STAGE_TEXT_H
#define SOLVERS_DIFFUSION_NETWORK_STAGE_TEXT_H

#include "diffusion/network/network.h"

#include <halowave/text_stage.h>

enum { STAGE_SYMBOLS = 192, SYMBOL_BYTES = 16 };

/** It points into itself, so it may not be moved. */
typedef struct {
    hw_text_stage_desc desc;
    char *text;                             /**< For free(). */
    hw_field *const *places[STAGE_SYMBOLS]; /**< Where the network keeps each field. */
    const char *names[STAGE_SYMBOLS + 1];
    hw_scalar scalars[STAGE_SYMBOLS];
    hw_function functions[STAGE_SYMBOLS];
    int field_count;
    bool needs_laws;  /**< Whether it reads what STAGE_LAWS sets. */
    bool has_heating; /**< Whether it assigns to "heating" the weighted sources that depend on laws. */
    char spellings[3][STAGE_SYMBOLS][SYMBOL_BYTES];
} stage_text;

/** Of the network it needs the problem, the equation and room for the source's terms. */
void stage_text_compose(const network *net, stage_kind kind, stage_text *self);

#endif

/* The noise of the paper's sets, drawn as in the paper: α and γ by inversion, β by the ziggurat.
 * None of it is constant time. */
#ifndef AKE_PAPER_SAMPLERS_H
#define AKE_PAPER_SAMPLERS_H

#include "ake15/set.h"

/* The sets have consecutive ids. */
#define AKE15_PAPER_FIRST_ID 101
#define AKE15_PAPER_SET_COUNT 6

extern const ake15_flooding ake15_paper_flooding;

#endif

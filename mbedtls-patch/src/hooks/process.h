/* What the patched ctr_drbg.c and hmac_drbg.c call. */
#ifndef AKETLS_HOOKS_PROCESS_H
#define AKETLS_HOOKS_PROCESS_H

#include <stdint.h>

/* Stays the same within a process, and differs from the value in each of its ancestors. */
uint64_t aketls_hook_process_mark(void);

#endif

#define LANES 4
#include "fixed/wide_trials.h"

size_t gauss_wide_avx2(int32_t *out, const uint8_t *bytes, size_t batches,
                       const gauss_ct_wide_table *table)
{
    return run_trials(out, bytes, batches, table, NULL, NULL);
}

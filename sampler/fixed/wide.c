#include "cpu.h"

#ifdef BASE_USES_DOUBLES
#define LANES 2
#define LANES_PORTABLE
#include "fixed/wide_trials.h"

size_t gauss_wide_portable(int32_t *out, const uint8_t *bytes, size_t batches,
                           const gauss_ct_wide_table *table)
{
    return run_trials(out, bytes, batches, table, NULL, NULL);
}
#endif

/* Runs the named method for Valgrind, which reports any branch or address that depends on the
 * random bytes. A variable-time method must be caught. */
#include <stdio.h>

#include "gauss/gauss.h"
#include "marks.h"

#define COUNT 301

static bool run(const gauss_config *config)
{
    gauss_sampler *sampler = NULL;
    gauss_error error;
    int64_t samples[COUNT];

    if (gauss_create(&sampler, config, &error) != GAUSS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    bool ok = gauss_fill(samples, 1, sampler) == GAUSS_OK &&
              gauss_fill(samples + 1, COUNT - 1, sampler) == GAUSS_OK;
    /* The marks must survive the whole computation, so that silence means something. */
    for (size_t i = 0; ok && i < COUNT; i++) {
        ok = is_marked_secret(&samples[i], sizeof *samples);
    }
    if (!ok) {
        fprintf(stderr, "no samples marked as secret at sigma %s\n", config->sigma);
    }
    gauss_free(sampler);
    return ok;
}

int main(int argc, char **argv)
{
    /* Every number of levels, and of digits in the base table. */
    static const char *const sigmas[] = {"0.5", "3.397", "100", "3000", "1e6", "1e10", "1e17"};
    static const unsigned distance_bits[] = {0, 32, 64, 128};
    const gauss_method_info *method = argc == 2 ? gauss_method_by_name(argv[1]) : NULL;

    if (method == NULL) {
        fprintf(stderr, "usage: ct_sampler METHOD\n");
        return 2;
    }
    if (method->timing != GAUSS_CONSTANT_TIME) {
        return !run(&(gauss_config){.method = method->name, .sigma = "3.397"});
    }
    for (size_t i = 0; i < sizeof sigmas / sizeof *sigmas; i++) {
        for (size_t j = 0; j < sizeof distance_bits / sizeof *distance_bits; j++) {
            if (!run(&(gauss_config){.method = method->name,
                                     .sigma = sigmas[i],
                                     .centre = -7,
                                     .distance_bits = distance_bits[j]})) {
                return 1;
            }
        }
    }
    return 0;
}

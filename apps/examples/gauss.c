/* Prints ten discrete Gaussian samples.
 *
 * usage: example-gauss SIGMA [METHOD] */
#include <inttypes.h>
#include <stdio.h>

#include <gauss/gauss.h>

#define COUNT 10

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: example-gauss SIGMA [METHOD]\n", stderr);
        return 2;
    }
    /* With no seed and no generator, the operating system supplies the randomness. */
    const gauss_config config = {.sigma = argv[1], .method = argc > 2 ? argv[2] : NULL};
    gauss_sampler *sampler;
    gauss_error error;
    if (gauss_create(&sampler, &config, &error) != GAUSS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    int64_t samples[COUNT];
    const gauss_status status = gauss_fill(samples, COUNT, sampler);
    gauss_free(sampler);
    if (status != GAUSS_OK) {
        fprintf(stderr, "%s\n", gauss_status_string(status));
        return 1;
    }
    for (size_t i = 0; i < COUNT; i++) {
        printf("%" PRId64 "\n", samples[i]);
    }
    return 0;
}

/* The constants of a one-word modulus. All values here are public. */
#include "ring/modulus.h"

mod_constant ake_mod_constant_vartime(uint64_t w, uint64_t q)
{
    return (mod_constant){.value = w, .quotient = (uint64_t)(((u128)w << 64) / q)};
}

modulus ake_modulus_vartime(const ring_params *params)
{
    uint64_t q = (uint64_t)params->q;

    return (modulus){
        .q = q,
        .barrett_shift = params->bits - 2,
        .barrett_factor = (uint64_t)(((u128)1 << (params->bits + 62)) / q),
        .one = ake_mod_constant_vartime(1, q),
        /* n·(q-1)/n = -1 */
        .inverse_n = ake_mod_constant_vartime(q - (q - 1) / params->n, q),
    };
}

uint64_t ake_mod_twiddle_vartime(size_t k, const ring_params *params, const modulus *m)
{
    uint64_t result = 1, square = (uint64_t)params->psi;

    for (size_t exponent = ring_reverse_bits(k, params->n); exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) {
            result = mod_mul_add(result, square, 0, m);
        }
        square = mod_mul_add(square, square, 0, m);
    }
    return result;
}

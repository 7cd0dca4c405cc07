#include "reference/tables.h"

#include <map>

#include <mpfr.h>

namespace reference
{
namespace
{

struct Real {
    mpfr_t value;

    Real() { mpfr_init2(value, 512); }
    ~Real() { mpfr_clear(value); }
    Real(const Real &) = delete;
    Real &operator=(const Real &) = delete;

    // 2^(mantissa·2^exponent)
    void set_power_of_two(long mantissa, long exponent)
    {
        mpfr_set_si_2exp(value, mantissa, exponent, MPFR_RNDN);
        mpfr_exp2(value, value, MPFR_RNDN);
    }

    // Of a value in [0, 1): returns the first 32 bits after the point, and keeps the rest.
    uint32_t take_word()
    {
        mpfr_mul_2ui(value, value, 32, MPFR_RNDN);
        const auto word = static_cast<uint32_t>(mpfr_get_ui(value, MPFR_RNDD));
        mpfr_frac(value, value, MPFR_RNDN);
        return word;
    }
};

std::vector<uint32_t> make_challenge_table(long k)
{
    const long tail = 13 * k; // the mass beyond is below 2^-169
    std::vector<Real> weights(tail + 1);
    Real total;
    mpfr_set_ui(total.value, 1, MPFR_RNDN);
    for (long m = 1; m <= tail; m++) {
        mpfr_ptr weight = weights[m].value;
        mpfr_set_si(weight, -m * m, MPFR_RNDN);
        mpfr_div_si(weight, weight, k * k, MPFR_RNDN);
        mpfr_exp2(weight, weight, MPFR_RNDN);
        mpfr_add(total.value, total.value, weight, MPFR_RNDN); // of m
        mpfr_add(total.value, total.value, weight, MPFR_RNDN); // of -m
    }

    std::vector<uint32_t> table;
    uint32_t sum = 0;
    for (long m = tail; m >= 1; m--) {
        mpfr_div(weights[m].value, weights[m].value, total.value, MPFR_RNDN);
        sum += weights[m].take_word();
        if (sum != 0) {
            table.insert(table.begin(), sum);
        }
    }
    return table;
}

} // namespace

const std::vector<uint32_t> &challenge_table(long k)
{
    thread_local std::map<long, std::vector<uint32_t>> tables;
    std::vector<uint32_t> &table = tables[k];
    if (table.empty()) {
        table = make_challenge_table(k);
    }
    return table;
}

ZZ coin_threshold(long m, long h)
{
    Real probability;
    probability.set_power_of_two(-1, m - h);
    ZZ threshold;
    for (int bits = 0; bits < 128; bits += 32) {
        threshold = (threshold << 32) + static_cast<long>(probability.take_word());
    }
    return threshold;
}

} // namespace reference

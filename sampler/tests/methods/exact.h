// D in high precision, computed apart from the library, and distances from it.
#pragma once

#include <cmath>
#include <vector>

#include "real.h"

// P(k) for k = 0, 1, ... of a symmetric distribution. Both k and -k have that probability.
using HalfDistribution = std::vector<Real>;

inline Real weight(const Real &k, const Real &sigma)
{
    return (k * k / (sigma * sigma) * -0.5).exp();
}

inline HalfDistribution normalised(HalfDistribution weights)
{
    Real total = weights[0] * -1;
    for (const Real &each : weights) {
        total = total + each * 2;
    }
    for (Real &each : weights) {
        each = each / total;
    }
    return weights;
}

// Cut at 19σ, which loses less than 2^-250.
inline HalfDistribution ideal_distribution(const Real &sigma)
{
    HalfDistribution weights(static_cast<size_t>(19 * sigma.to_double()) + 2);
    for (size_t k = 0; k < weights.size(); k++) {
        weights[k] = weight(Real::from_integer(k), sigma);
    }
    return normalised(weights);
}

inline double log2_distance(HalfDistribution a, HalfDistribution b)
{
    const size_t size = std::max(a.size(), b.size());
    a.resize(size);
    b.resize(size);
    Real sum = (a[0] - b[0]).abs() / 2;
    for (size_t k = 1; k < size; k++) {
        sum = sum + (a[k] - b[k]).abs();
    }
    return std::log2(sum.to_double());
}

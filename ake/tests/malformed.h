// The ways in which a packed ake2048 polynomial can be wrong.
#pragma once

#include <functional>
#include <string>

#include "parties.h"

namespace ake_test
{

constexpr uint64_t kQ = (uint64_t{1} << 50) - 16383;
constexpr size_t kPackedBytes = 12800;

inline void set_value(Bytes &packed, size_t index, uint64_t value)
{
    for (size_t bit = 0; bit < 50; bit++) {
        const size_t at = index * 50 + bit;
        packed[at / 8] = (packed[at / 8] & ~(1U << at % 8)) | (value >> bit & 1) << at % 8;
    }
}

struct Damage {
    std::string name;
    std::function<void(Bytes &)> apply;
    ake15_status status;
};

inline std::vector<Damage> damages()
{
    std::vector<Damage> all{
        {"short", [](Bytes &b) { b.pop_back(); }, AKE15_ERR_LENGTH},
        {"long", [](Bytes &b) { b.push_back(0); }, AKE15_ERR_LENGTH},
        {"zero", [](Bytes &b) { std::fill_n(b.begin(), kPackedBytes, 0); }, AKE15_ERR_ZERO},
    };
    for (size_t index : {0, 1, 2, 3, 1029, 2047}) {
        for (uint64_t value : {kQ, (uint64_t{1} << 50) - 1}) {
            all.push_back({std::to_string(value) + " at " + std::to_string(index),
                           [=](Bytes &b) { set_value(b, index, value); }, AKE15_ERR_COEFFICIENT});
        }
    }
    return all;
}

} // namespace ake_test

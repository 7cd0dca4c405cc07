// Watches or replaces the product's secret randomness, through the linker's --wrap.
#pragma once

#include <deque>
#include <functional>

#include "reference/exchange.h"

namespace reference
{

// The noise that the product drew. Reading it uses it up, and reading past its end throws.
struct Tape final : Noise {
    std::deque<Small> narrows, wides;
    Bytes coin_bytes;

    Small narrow(size_t n) override;
    Small wide(size_t n) override;
    Bytes coins(size_t length) override;
    bool empty() const { return narrows.empty() && wides.empty() && coin_bytes.empty(); }
};

// While one exists, the product's noise goes onto `tape`, and all its streams are ChaCha20, so that
// a seed gives the same noise on every CPU. Only one may exist at a time.
struct Interception {
    Tape tape;

    // Each of these, if set, replaces the product's own function.
    std::function<Small(size_t n)> narrow, wide; // `wide` serves both variants
    std::function<Bytes(size_t length)> coins;
    std::function<Bytes(size_t length)> stream; // every stream, public ones too
    std::function<bool()> accept;

    Interception();
    ~Interception();
    Interception(const Interception &) = delete;
    Interception &operator=(const Interception &) = delete;

    // Takes all noise from `source`, which must outlive its use.
    void script(Noise &source);
};

} // namespace reference

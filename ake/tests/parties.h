// Keys, a seeded generator and a whole exchange, for tests of the public API.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "ake/ake15.h"

namespace ake_test
{

using Bytes = std::vector<uint8_t>;
using SessionKey = std::array<uint8_t, AKE15_KEY_BYTES>;

struct Free {
    void operator()(ake15_private_key *key) const { ake15_private_key_free(key); }
    void operator()(ake15_public_key *key) const { ake15_public_key_free(key); }
    void operator()(ake15_initiator *state) const { ake15_initiator_free(state); }
};
template <typename T> using Owned = std::unique_ptr<T, Free>;

// Reproducible and not cryptographic.
struct Random {
    explicit Random(uint64_t seed) : engine(seed) {}

    static int fill(void *context, unsigned char *out, size_t len)
    {
        auto *self = static_cast<Random *>(context);
        std::generate_n(out, len, [self] { return static_cast<uint8_t>(self->engine()); });
        return self->broken ? -1 : 0;
    }

    std::mt19937_64 engine;
    bool broken = false;
};

inline Owned<ake15_private_key> generate(const ake15_set *set, Random &random)
{
    ake15_private_key *key = nullptr;
    ake15_status status = ake15_private_key_generate(&key, set, Random::fill, &random);
    if (status != AKE15_OK) {
        throw std::runtime_error(ake15_status_string(status));
    }
    return Owned<ake15_private_key>(key);
}

template <typename Container> bool is_zero(const Container &bytes)
{
    return std::all_of(bytes.begin(), bytes.end(), [](uint8_t byte) { return byte == 0; });
}

// One side's view. Tests change it to make the sides disagree.
struct Party {
    const ake15_private_key *own;
    const ake15_public_key *peer;
    Bytes initiator_id{'i'}, responder_id{'j'}, session{'s'};
    bool allow_weak_set = true;
    SessionKey key{};

    ake15_binding binding() const
    {
        return {initiator_id.data(), initiator_id.size(), responder_id.data(), responder_id.size(),
                session.data(),      session.size(),      allow_weak_set};
    }
};

struct Exchange {
    Exchange(const ake15_private_key *first, const ake15_private_key *second, uint64_t seed)
        : initiator{first, ake15_private_key_public(second)}, responder{second,
                                                                        ake15_private_key_public(
                                                                            first)},
          offer(ake15_offer_bytes(ake15_public_key_set(responder.peer)), 0xff),
          reply(ake15_reply_bytes(ake15_public_key_set(initiator.peer)), 0xff), random(seed)
    {
        initiator.key.fill(0xaa);
        responder.key.fill(0xbb);
    }

    ake15_status initiate()
    {
        ake15_initiator *made = nullptr;
        const ake15_binding binding = initiator.binding();
        ake15_status status = ake15_initiate(&made, offer.data(), offer.size(), initiator.own,
                                             &binding, Random::fill, &random);
        state.reset(made);
        return status;
    }

    ake15_status respond()
    {
        const ake15_binding binding = responder.binding();
        return ake15_respond(responder.key.data(), reply.data(), reply.size(), responder.own,
                             responder.peer, &binding, offer.data(), offer.size(), Random::fill,
                             &random);
    }

    ake15_status finish()
    {
        return ake15_finish(initiator.key.data(), state.get(), initiator.own, initiator.peer,
                            reply.data(), reply.size(), Random::fill, &random);
    }

    bool run() { return initiate() == AKE15_OK && respond() == AKE15_OK && finish() == AKE15_OK; }
    bool agreed() const { return initiator.key == responder.key; }

    Party initiator, responder;
    Bytes offer, reply;
    Random random;
    Owned<ake15_initiator> state;
};

} // namespace ake_test

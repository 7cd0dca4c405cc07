// Variant A built as Gao and others describe their implementation: NTL's ZZ_pX in coefficient form,
// α and γ by inversion, and β by either of two samplers. It is a baseline for timings.
//
// It has its own encodings and hashes, takes variable time and wipes nothing. It leaves its modulus
// as the thread's current one in NTL. Failures are thrown.
#pragma once

#include <memory>

#include <NTL/ZZ_pX.h>

#include "gauss/gauss.h"
#include "reference/set.h"

namespace reference
{

class PaperImplementation
{
public:
    // β comes from `bernoulli` in the original version, and `ziggurat-rounded` in the optimized.
    enum class Version { original, optimized };

    struct StaticKey {
        NTL::ZZ_pX s, p;
    };
    // x or y, and the secret behind it.
    struct Ephemeral {
        Bytes message, digest;
        NTL::ZZ_pX z;
    };
    struct Answer {
        Bytes y, w, key;
    };

    PaperImplementation(const Set &set, Version version);
    PaperImplementation(const PaperImplementation &) = delete;
    PaperImplementation &operator=(const PaperImplementation &) = delete;

    StaticKey generate_key();
    // The offer is `message`.
    Ephemeral initiate(const StaticKey &own);
    Answer respond(const StaticKey &own, const NTL::ZZ_pX &peer, const Bytes &offer);
    Bytes finish(const Ephemeral &state, const NTL::ZZ_pX &peer, const Answer &answer);

    // One polynomial of width β, reduced modulo q.
    NTL::ZZ_pX draw_ephemeral();

private:
    using Sampler = std::unique_ptr<gauss_sampler, void (*)(gauss_sampler *)>;

    // The bytes that drive the sampler of challenges.
    struct ChallengeStream {
        Bytes seed, bytes;
        size_t used = 0;

        static int read(void *context, unsigned char *out, size_t len) noexcept;
    };

    static Sampler make_sampler(const char *method, double sigma,
                                ChallengeStream *stream = nullptr);
    NTL::ZZ_pX draw(const Sampler &sampler);
    NTL::ZZ_pX challenge(const Bytes &transcript);
    NTL::ZZ_pX multiply(const NTL::ZZ_pX &u, const NTL::ZZ_pX &v);
    Bytes encode(const NTL::ZZ_pX &v) const;
    NTL::ZZ_pX decode(const Bytes &message) const;
    Ephemeral make_share(const StaticKey &own, const Bytes &offer_digest);
    NTL::ZZ_pX shared_value(const NTL::ZZ_pX &peer, const Bytes &share, const Bytes &transcript,
                            const NTL::ZZ_pX &z);
    Bytes signal(const NTL::ZZ_pX &k) const;
    Bytes session_key(const NTL::ZZ_pX &k, const Bytes &w, const Bytes &transcript) const;

    const long n_, value_bytes_;
    const ZZ q_;
    const double gamma_;
    const NTL::ZZ_pContext modulus_;
    NTL::ZZ_pX a_, product_;
    Small samples_;
    ChallengeStream stream_;
    Sampler narrow_, challenges_, wide_;
};

} // namespace reference

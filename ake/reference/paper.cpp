#include "reference/paper.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "reference/hash.h"

namespace reference
{
namespace
{

using NTL::ZZ_pX;

// `cdt` takes this many bytes for a sample, and more only in a rare tie.
constexpr size_t cdt_sample_bytes = 4;

} // namespace

int PaperImplementation::ChallengeStream::read(void *context, unsigned char *out,
                                               size_t len) noexcept
{
    auto &self = *static_cast<ChallengeStream *>(context);
    try {
        if (self.used + len > self.bytes.size()) {
            self.bytes = stream(self.seed, self.used + len);
        }
    } catch (const std::exception &) {
        return -1;
    }
    std::copy_n(&self.bytes[self.used], len, out);
    self.used += len;
    return 0;
}

PaperImplementation::Sampler PaperImplementation::make_sampler(const char *method, double sigma,
                                                               ChallengeStream *stream)
{
    std::ostringstream digits;
    digits << std::fixed << std::setprecision(16) << sigma;
    const std::string text = digits.str();
    gauss_config config{};
    config.method = method;
    config.sigma = text.c_str();
    config.random = stream != nullptr ? ChallengeStream::read : nullptr;
    config.random_ctx = stream;

    gauss_sampler *sampler = nullptr;
    gauss_error error;
    if (gauss_create(&sampler, &config, &error) != GAUSS_OK) {
        throw std::runtime_error(error.message);
    }
    return {sampler, gauss_free};
}

PaperImplementation::PaperImplementation(const Set &set, Version version)
    : n_(static_cast<long>(set.ring.n)), value_bytes_(NumBytes(set.ring.q)), q_(set.ring.q),
      gamma_(set.gamma()), modulus_(q_), samples_(n_), narrow_(make_sampler("cdt", Set::alpha())),
      challenges_(make_sampler("cdt", gamma_, &stream_)),
      wide_(
          make_sampler(version == Version::original ? "bernoulli" : "ziggurat-rounded", set.beta()))
{
    if (set.variant != Variant::a) {
        throw std::invalid_argument(set.name + " is not one of the paper's sets");
    }
    modulus_.restore();
    NTL::random(a_, n_);
}

ZZ_pX PaperImplementation::draw(const Sampler &sampler)
{
    const gauss_status status = gauss_fill(samples_.data(), samples_.size(), sampler.get());
    if (status != GAUSS_OK) {
        throw std::runtime_error(gauss_status_string(status));
    }
    ZZ_pX v;
    v.SetLength(n_);
    for (long i = 0; i < n_; i++) {
        conv(v[i], samples_[i]);
    }
    v.normalize();
    return v;
}

ZZ_pX PaperImplementation::draw_ephemeral()
{
    modulus_.restore();
    return draw(wide_);
}

// H1, without the test of invertibility: in coefficient form that would take a polynomial GCD, and
// the keys agree without it.
ZZ_pX PaperImplementation::challenge(const Bytes &transcript)
{
    const size_t expected = cdt_sample_bytes * n_;
    stream_.seed = sha256(concatenate({'H', '1'}, transcript));
    stream_.bytes = stream(stream_.seed, expected);
    stream_.used = 0;
    ZZ_pX c = draw(challenges_);
    if (stream_.used != expected) {
        // The sampler has read ahead, and those bytes must not reach the next challenge.
        challenges_ = make_sampler("cdt", gamma_, &stream_);
    }
    return c;
}

ZZ_pX PaperImplementation::multiply(const ZZ_pX &u, const ZZ_pX &v)
{
    mul(product_, u, v);
    ZZ_pX folded;
    folded.SetLength(n_);
    for (long i = 0; i < n_; i++) {
        sub(folded[i], coeff(product_, i), coeff(product_, i + n_));
    }
    folded.normalize();
    return folded;
}

Bytes PaperImplementation::encode(const ZZ_pX &v) const
{
    Bytes message(n_ * value_bytes_);
    for (long i = 0; i < n_; i++) {
        BytesFromZZ(&message[i * value_bytes_], rep(coeff(v, i)), value_bytes_);
    }
    return message;
}

ZZ_pX PaperImplementation::decode(const Bytes &message) const
{
    if (static_cast<long>(message.size()) != n_ * value_bytes_) {
        throw std::invalid_argument("the share has the wrong length");
    }
    ZZ_pX v;
    v.SetLength(n_);
    ZZ value;
    for (long i = 0; i < n_; i++) {
        ZZFromBytes(value, &message[i * value_bytes_], value_bytes_);
        conv(v[i], value);
    }
    v.normalize();
    return v;
}

PaperImplementation::StaticKey PaperImplementation::generate_key()
{
    modulus_.restore();
    StaticKey key{draw(narrow_), {}};
    key.p = multiply(a_, key.s) + 2 * draw(narrow_);
    return key;
}

// `offer_digest` is empty for the initiator.
PaperImplementation::Ephemeral PaperImplementation::make_share(const StaticKey &own,
                                                               const Bytes &offer_digest)
{
    const ZZ_pX r = draw(wide_), f = draw(wide_);
    ZZ_pX share = multiply(a_, r);
    share += f;
    share += f;

    Ephemeral out{encode(share), {}, {}};
    out.digest = sha256(out.message);
    out.z = multiply(own.s, challenge(concatenate(offer_digest, out.digest)));
    out.z += r;
    return out;
}

// K, for either role. `transcript` is what the peer's challenge hashes.
ZZ_pX PaperImplementation::shared_value(const ZZ_pX &peer, const Bytes &share,
                                        const Bytes &transcript, const ZZ_pX &z)
{
    ZZ_pX factor = multiply(peer, challenge(transcript));
    factor += decode(share);
    ZZ_pX k = multiply(factor, z);
    const ZZ_pX g = draw(wide_);
    k += g;
    k += g;
    return k;
}

Bytes PaperImplementation::signal(const ZZ_pX &k) const
{
    const ZZ low = (q_ - 1) / 4, high = q_ - low;
    Bytes w(n_ / 8);
    for (long i = 0; i < n_; i++) {
        const ZZ &v = rep(coeff(k, i));
        w[i / 8] |= (v > low && v < high ? 1 : 0) << (i % 8);
    }
    return w;
}

Bytes PaperImplementation::session_key(const ZZ_pX &k, const Bytes &w,
                                       const Bytes &transcript) const
{
    const ZZ half = (q_ - 1) / 2;
    ZZ moved;
    Bytes bits(n_ / 8);
    for (long i = 0; i < n_; i++) {
        const ZZ *v = &rep(coeff(k, i));
        if ((w.at(i / 8) >> (i % 8)) & 1) {
            AddMod(moved, *v, half, q_);
            v = &moved;
        }
        bits[i / 8] |= (IsOdd(*v) ^ (*v > half)) << (i % 8);
    }
    return sha256(concatenate(concatenate(concatenate({'H', '2'}, transcript), w), bits));
}

PaperImplementation::Ephemeral PaperImplementation::initiate(const StaticKey &own)
{
    modulus_.restore();
    return make_share(own, {});
}

PaperImplementation::Answer PaperImplementation::respond(const StaticKey &own, const ZZ_pX &peer,
                                                         const Bytes &offer)
{
    modulus_.restore();
    const Bytes offer_digest = sha256(offer);
    Ephemeral share = make_share(own, offer_digest);
    const ZZ_pX k = shared_value(peer, offer, offer_digest, share.z);
    const Bytes w = signal(k);
    return {std::move(share.message), w,
            session_key(k, w, concatenate(offer_digest, share.digest))};
}

Bytes PaperImplementation::finish(const Ephemeral &state, const ZZ_pX &peer, const Answer &answer)
{
    modulus_.restore();
    const Bytes transcript = concatenate(state.digest, sha256(answer.y));
    return session_key(shared_value(peer, answer.y, transcript, state.z), answer.w, transcript);
}

} // namespace reference

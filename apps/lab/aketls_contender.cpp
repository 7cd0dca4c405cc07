#include "lab/aketls_contender.h"

#include "common/error.h"
#include "common/parameter_set.h"
#include "common/session.h"

#include <aketls/tls.h>
#include <mbedtls/version.h>

#include <algorithm>

namespace app
{
namespace
{

constexpr std::array<const char *, 2> names = {"client.test", "server.test"};
constexpr long valid_days = 1;

Bytes der_of(const Identity &identity)
{
    const mbedtls_x509_buf &raw = identity.chain->raw;
    return {raw.p, raw.p + raw.len};
}

const char *suite_of(const Scenario &scenario)
{
    constexpr size_t sha384_bytes = 48;
    const bool is_wide = ake15_set_hash_bytes(set_named(scenario.set)) == sha384_bytes;
    if (scenario.kind == KeyKind::hybrid) {
        return is_wide ? AKETLS_SUITE_HYBRID_AES_256_GCM_SHA384_NAME
                       : AKETLS_SUITE_HYBRID_AES_128_GCM_SHA256_NAME;
    }
    return is_wide ? AKETLS_SUITE_AES_256_GCM_SHA384_NAME : AKETLS_SUITE_AES_128_GCM_SHA256_NAME;
}

std::string name_of(const Scenario &scenario)
{
    return scenario.set + (scenario.kind == KeyKind::hybrid ? "-hybrid" : "") +
           (scenario.form == CertificateForm::pinned ? "-pinned" : "-certificates-sent") +
           (scenario.pinned_clients > 1 ? "-of-" + std::to_string(scenario.pinned_clients) : "");
}

void pin(const Certificates &trusted, const Bytes &der)
{
    check(mbedtls_x509_crt_parse_der(trusted.get(), der.data(), der.size()), "pinning");
}

// Pins `count` other clients. Generating their keys would take long, so each is `model` with other
// low bits in its first coefficient.
void pin_strangers(const Certificates &trusted, Bytes model, long count, const ake15_set *set)
{
    const Certificates parsed;
    pin(parsed, model);
    const mbedtls_x509_buf &key = parsed->pk_raw;
    const size_t first = key.p + key.len - parsed->raw.p - ake15_public_key_bytes(set);

    for (long i = 0; i < count; i++) {
        // Counts in three bytes, so that no value comes twice.
        for (size_t at = first; at < first + 3 && ++model[at] == 0; at++) {
        }
        pin(trusted, model);
    }
}

Config make_config(Side side, Identity own, const Bytes &peer, const Scenario &scenario)
{
    const CertificateForm form = scenario.form;
    // The library sends a hash for what is in the trust list. To make a certificate travel, the
    // list holds only our own, and the pin is checked in the callback, as it is for OpenSSL.
    const Bytes listed = form == CertificateForm::pinned ? peer : der_of(own);
    Certificates trusted;
    if (side == server_side && scenario.pinned_clients > 1) {
        pin_strangers(trusted, peer, scenario.pinned_clients - 1, set_named(scenario.set));
    }
    pin(trusted, listed);

    Config::PeerCheck check_pin;
    if (form == CertificateForm::sent) {
        check_pin = [peer](const mbedtls_x509_crt &got, uint32_t flags) {
            const bool pinned =
                std::equal(peer.begin(), peer.end(), got.raw.p, got.raw.p + got.raw.len);
            return pinned ? flags & ~uint32_t{MBEDTLS_X509_BADCERT_NOT_TRUSTED} : flags;
        };
    }
    std::vector<Identity> identities;
    identities.push_back(std::move(own));
    return {side == server_side ? Role::server : Role::client, std::move(identities),
            std::move(trusted), WeakSets::allowed, check_pin};
}

class AketlsContender final : public Contender
{
public:
    explicit AketlsContender(const Scenario &scenario) : scenario_(scenario)
    {
        std::array identities = {
            generate_identity(names[client_side], scenario.set, valid_days, scenario.kind),
            generate_identity(names[server_side], scenario.set, valid_days, scenario.kind)};
        certificates_ = {der_of(identities[client_side]), der_of(identities[server_side])};
        for (const Side side : both_sides) {
            configs_[side].emplace(make_config(side, std::move(identities[side]),
                                               certificates_[other(side)], scenario));
        }
    }

    Label label() const override
    {
        return {name_of(scenario_),
                "aketls " AKETLS_PROGRAM_VERSION " on " MBEDTLS_VERSION_STRING_FULL,
                suite_of(scenario_)};
    }

    void create(Side side) override
    {
        sessions_[side].emplace(*configs_[side], wires_[side],
                                side == client_side ? names[server_side] : "");
    }

    bool advance(Side side) override
    {
        const bool done = sessions_[side]->handshake();
        Bytes &flight = wires_[side].outgoing;
        wires_[other(side)].deliver(flight.data(), flight.size());
        flight.clear();
        return done;
    }

    void destroy(Side side) override { sessions_[side].reset(); }

    // The wires are kept, so that allocating them stays out of the timing, as OpenSSL's pipe does.
    void reset() override
    {
        for (const Side side : both_sides) {
            sent_before_[side] = wires_[side].bytes_sent();
        }
    }

    void verify() const override
    {
        for (const Side side : both_sides) {
            const Session &session = *sessions_[side];
            // A key-exchange message is about as large as a certificate.
            const bool sent_certificate = bytes_sent(side) > certificates_[side].size() * 3 / 2;
            if (session.peer().name != names[other(side)] || session.suite() != label().suite ||
                sent_certificate != (scenario_.form == CertificateForm::sent)) {
                throw Error(label().name + ": another kind of handshake took place");
            }
        }
    }

    size_t bytes_sent(Side side) const override
    {
        return wires_[side].bytes_sent() - sent_before_[side];
    }

private:
    Scenario scenario_;
    std::array<Bytes, 2> certificates_;
    std::array<std::optional<Config>, 2> configs_;
    std::array<Wire, 2> wires_;
    std::array<size_t, 2> sent_before_{};
    std::array<std::optional<Session>, 2> sessions_;
};

} // namespace

std::unique_ptr<Contender> make_aketls_contender(const Scenario &scenario)
{
    return std::make_unique<AketlsContender>(scenario);
}

} // namespace app

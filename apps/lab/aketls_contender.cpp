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

const char *suite_of(const ake15_set *set)
{
    constexpr size_t sha384_bytes = 48;
    return ake15_set_hash_bytes(set) == sha384_bytes ? AKETLS_SUITE_AES_256_GCM_SHA384_NAME
                                                     : AKETLS_SUITE_AES_128_GCM_SHA256_NAME;
}

Config make_config(Side side, Identity own, const Bytes &peer, CertificateForm form)
{
    // The library sends a hash for what is in the trust list. To make a certificate travel, the
    // list holds only our own, and the pin is checked in the callback, as it is for OpenSSL.
    const Bytes listed = form == CertificateForm::pinned ? peer : der_of(own);
    Certificates trusted;
    check(mbedtls_x509_crt_parse_der(trusted.get(), listed.data(), listed.size()), "pinning");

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
    AketlsContender(const std::string &set, CertificateForm form) : set_(set), form_(form)
    {
        std::array identities = {generate_identity(names[client_side], set, valid_days),
                                 generate_identity(names[server_side], set, valid_days)};
        certificates_ = {der_of(identities[client_side]), der_of(identities[server_side])};
        for (const Side side : both_sides) {
            configs_[side].emplace(
                make_config(side, std::move(identities[side]), certificates_[other(side)], form));
        }
    }

    Label label() const override
    {
        return {set_ + (form_ == CertificateForm::pinned ? "-pinned" : "-certificates-sent"),
                "aketls " AKETLS_PROGRAM_VERSION " on " MBEDTLS_VERSION_STRING_FULL,
                suite_of(set_named(set_))};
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
                sent_certificate != (form_ == CertificateForm::sent)) {
                throw Error(label().name + ": another kind of handshake took place");
            }
        }
    }

    size_t bytes_sent(Side side) const override
    {
        return wires_[side].bytes_sent() - sent_before_[side];
    }

private:
    std::string set_;
    CertificateForm form_;
    std::array<Bytes, 2> certificates_;
    std::array<std::optional<Config>, 2> configs_;
    std::array<Wire, 2> wires_;
    std::array<size_t, 2> sent_before_{};
    std::array<std::optional<Session>, 2> sessions_;
};

} // namespace

std::unique_ptr<Contender> make_aketls_contender(const std::string &set, CertificateForm form)
{
    return std::make_unique<AketlsContender>(set, form);
}

} // namespace app

#include "lab/exchange_rows.h"

#include "common/error.h"
#include "common/handles.h"
#include "common/random.h"
#include "reference/paper.h"

#include <ake/ake15.h>

#include <array>

namespace app
{
namespace
{

using reference::PaperImplementation;

class LibraryParties
{
public:
    explicit LibraryParties(const ake15_set *set)
        : set_(set), initiator_(generate()), responder_(generate()), offer_(ake15_offer_bytes(set)),
          reply_(ake15_reply_bytes(set))
    {
    }

    bool exchange()
    {
        // As long as in TLS: two hashes, and the two hello randoms.
        static constexpr uint8_t i[48] = {'i'}, j[48] = {'j'}, session[64] = {};
        const size_t id_bytes = ake15_set_hash_bytes(set_);
        const ake15_binding binding{i, id_bytes, j, id_bytes, session, sizeof session, true};
        std::array<uint8_t, AKE15_KEY_BYTES> key_i{}, key_j{};

        ake15_initiator *state = nullptr;
        require(ake15_initiate(&state, offer_.data(), offer_.size(), initiator_.get(), &binding,
                               system_random, nullptr));
        const std::unique_ptr<ake15_initiator, void (*)(ake15_initiator *)> owner(
            state, ake15_initiator_free);
        require(ake15_respond(key_j.data(), reply_.data(), reply_.size(), responder_.get(),
                              ake15_private_key_public(initiator_.get()), &binding, offer_.data(),
                              offer_.size(), system_random, nullptr));
        require(ake15_finish(key_i.data(), state, initiator_.get(),
                             ake15_private_key_public(responder_.get()), reply_.data(),
                             reply_.size(), system_random, nullptr));
        return key_i == key_j;
    }

private:
    using PrivateKey = std::unique_ptr<ake15_private_key, void (*)(ake15_private_key *)>;

    void require(ake15_status status) const
    {
        if (status != AKE15_OK) {
            throw Error(std::string(ake15_set_name(set_)) + ": " + ake15_status_string(status));
        }
    }

    PrivateKey generate() const
    {
        ake15_private_key *key = nullptr;
        require(ake15_private_key_generate(&key, set_, system_random, nullptr));
        return {key, ake15_private_key_free};
    }

    const ake15_set *set_;
    PrivateKey initiator_, responder_;
    Bytes offer_, reply_;
};

struct PaperParties {
    PaperImplementation paper;
    PaperImplementation::StaticKey initiator = paper.generate_key();
    PaperImplementation::StaticKey responder = paper.generate_key();

    PaperParties(const reference::Set &set, PaperImplementation::Version version)
        : paper(set, version)
    {
    }

    bool exchange()
    {
        const auto state = paper.initiate(initiator);
        const auto answer = paper.respond(responder, initiator.p, state.message);
        return paper.finish(state, responder.p, answer) == answer.key;
    }
};

ExchangeRow paper_row(const char *name, const reference::Set &set,
                      PaperImplementation::Version version)
{
    const auto parties = std::make_shared<PaperParties>(set, version);
    return {name, [parties] { return parties->exchange(); },
            [parties] { parties->paper.draw_ephemeral(); }};
}

} // namespace

std::vector<std::string> exchange_sets()
{
    std::vector<std::string> names;
    while (const ake15_set *set = ake15_set_by_index(names.size())) {
        names.emplace_back(ake15_set_name(set));
    }
    return names;
}

std::vector<ExchangeRow> exchange_rows(const std::string &set)
{
    std::vector<ExchangeRow> rows;
    for (const reference::Set &published : reference::paper_sets()) {
        if (published.name == set) {
            rows.push_back(
                paper_row("original", published, PaperImplementation::Version::original));
            rows.push_back(
                paper_row("optimized", published, PaperImplementation::Version::optimized));
        }
    }
    const auto parties = std::make_shared<LibraryParties>(ake15_set_by_name(set.c_str()));
    rows.push_back({"aketls", [parties] { return parties->exchange(); }, nullptr});
    return rows;
}

} // namespace app

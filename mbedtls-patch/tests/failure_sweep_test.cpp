// Fails each allocation, and each call to the generator, of an operation in turn. Every time, the
// operation must report an error, leak nothing, and leave no secret in the memory that it frees.
#include <cstring>
#include <random>

#include "ake/bcns15.h"
#include "expect.h"
#include "mbedtls/entropy.h"
#include "support/heap_watch.h"
#include "support/scenario.h"

namespace tls_test
{
namespace
{

enum class Resource { memory, randomness };

// One run of an operation, in which one use of a resource fails.
class Trial
{
public:
    static constexpr size_t never = SIZE_MAX;

    explicit Trial(Resource resource = Resource::memory, size_t failing_use = never,
                   Lapse lapse = Lapse::none)
        : heap(lapse), resource_(resource), failing_use_(failing_use)
    {
        heap.should_fail = [this] { return fails(Resource::memory); };
    }

    // Only what happens inside `step` can fail. An error that check() throws counts as a result.
    bool attempt(const std::function<bool()> &step)
    {
        is_armed_ = true;
        bool is_done = false;
        try {
            is_done = step();
        } catch (const std::runtime_error &) {
            is_done = false;
        }
        is_armed_ = false;
        return is_done;
    }

    // An `f_rng` whose context is the trial. It repeats in each one, and fails after it has
    // written.
    static int random(void *self, unsigned char *out, size_t len)
    {
        auto &trial = *static_cast<Trial *>(self);
        std::generate_n(out, len, [&] { return trial.stream_() >> 8; });
        trial.draws.emplace_back(out, out + len);
        return trial.fails(Resource::randomness) ? MBEDTLS_ERR_ENTROPY_SOURCE_FAILED : 0;
    }

    // Looks for both ends of each secret, as it is and reversed as in a big number.
    size_t secrets_left() const
    {
        constexpr ptrdiff_t sample = 16;
        size_t count = heap.unwiped_blocks;
        for (const auto *list : {&secrets, &draws, &heap.session_keys}) {
            for (const Bytes &secret : *list) {
                if (secret.size() >= sample && !holds(wire, secret)) {
                    count += holds(heap.remains, {secret.begin(), secret.begin() + sample}) ||
                             holds(heap.remains, {secret.end() - sample, secret.end()}) ||
                             holds(heap.remains, {secret.rbegin(), secret.rbegin() + sample});
                }
            }
        }
        return count;
    }

    HeapWatch heap;
    size_t uses = 0;
    // What the generator gave is secret too, unless it is a part of `wire`.
    std::vector<Bytes> secrets, draws;
    Bytes wire;

private:
    static bool holds(const Bytes &memory, const Bytes &bytes)
    {
        return !memory.empty() &&
               memmem(memory.data(), memory.size(), bytes.data(), bytes.size()) != nullptr;
    }

    bool fails(Resource resource)
    {
        return is_armed_ && resource == resource_ && uses++ == failing_use_;
    }

    Resource resource_;
    size_t failing_use_;
    bool is_armed_ = false;
    std::minstd_rand stream_;
};

// Says whether it succeeded, and frees all that it made.
using Operation = std::function<bool(Trial &)>;

// Whether an operation may do without what it was refused.
enum class Survival { forbidden, allowed };

// ECDSA allocates thousands of times. Beyond `limit` uses, the failures are spread evenly.
void sweep(const Operation &operation, size_t limit = SIZE_MAX,
           Survival survival = Survival::forbidden)
{
    for (const Resource resource : {Resource::memory, Resource::randomness}) {
        size_t uses = 0;
        // The first run builds what the library and the tests keep for good.
        for (int run = 0; run < 2; run++) {
            Trial clean(resource);
            ASSERT_TRUE(operation(clean));
            ASSERT_TRUE(run == 0 || (clean.heap.live.empty() && clean.secrets_left() == 0))
                << clean.heap.live.size() << " blocks leaked, " << clean.heap.unwiped_blocks
                << " not wiped";
            uses = clean.uses;
        }
        ASSERT_TRUE(uses > 0 || resource == Resource::randomness);
        for (size_t use = 0; use < uses; use += 1 + uses / limit) {
            SCOPED_TRACE(testing::Message()
                         << (resource == Resource::memory ? "allocation " : "draw ") << use
                         << " of " << uses);
            Trial trial(resource, use);
            const bool succeeded = operation(trial);
            ASSERT_GT(trial.uses, use);
            ASSERT_TRUE(!succeeded || survival == Survival::allowed);
            ASSERT_EQ(trial.heap.live.size(), 0U);
            ASSERT_EQ(trial.secrets_left(), 0U);
        }
    }
}

Operation generating(decltype(aketls_pk_generate) *generate, const char *set)
{
    return [=](Trial &trial) {
        Key key;
        const bool is_done =
            trial.attempt([&] { return generate(key, set, Trial::random, &trial) == 0; });
        EXPECT_EQ(mbedtls_pk_get_type(key), is_done ? MBEDTLS_PK_AKE15 : MBEDTLS_PK_NONE);
        return is_done;
    };
}

// Writes the key and its certificate as PEM, and loads both.
Operation saving_and_loading(Scenario scenario)
{
    return [identity = identities_of(scenario).server](Trial &trial) {
        Bytes key_pem(1 << 14), crt_pem(1 << 17);
        size_t key_len = 0, crt_len = 0;
        Identity loaded;
        const bool is_done = trial.attempt([&] {
            const char *names[] = {"server.test", "192.0.2.1"};
            check(aketls_pk_write_key_pem(identity->key, key_pem.data(), key_pem.size(), &key_len));
            check(mbedtls_pk_parse_key(loaded.key, key_pem.data(), key_len, nullptr, 0,
                                       Trial::random, &trial));
            check(aketls_crt_write_unsigned_pem(loaded.key, names, 2, 0, 1, crt_pem.data(),
                                                crt_pem.size(), &crt_len));
            return mbedtls_x509_crt_parse(loaded.crt, crt_pem.data(), crt_len) == 0 &&
                   mbedtls_pk_check_pair(&loaded.crt->pk, loaded.key, Trial::random, &trial) == 0;
        });
        const Bytes der = key_der(*identity);
        trial.secrets.emplace_back(der.begin() + 100, der.end());
        if (key_pem[0] != 0) {
            trial.secrets.emplace_back(&key_pem[1000], &key_pem[2000]);
        }
        return is_done;
    };
}

bool set_up_a_policy(Trial &trial)
{
    const mbedtls_x509_crt *ca = cast().ca->crt;
    return trial.attempt([ca] {
        Policy policy;
        if (policy == nullptr) {
            return false;
        }
        check(aketls_policy_deny_certificate(policy, ca));
        // Enough for each table to grow.
        for (unsigned char i = 0; i < 40; i++) {
            const Bytes fingerprint(AKETLS_FINGERPRINT_SIZE, i);
            check(aketls_policy_trust_fingerprint(policy, fingerprint.data()));
            check(aketls_policy_deny_fingerprint(policy, fingerprint.data()));
            check(aketls_policy_allow_name(policy, ("host" + std::to_string(i)).c_str()));
        }
        return true;
    });
}

// A list does without an index that it has no memory for, so that failure is no error. The pin must
// then be found all the same, which lets the handshake send it as a fingerprint.
bool set_up_a_trust_list(Trial &trial)
{
    Pair pair;
    const bool is_done = trial.attempt([&] {
        for (const IdentityPtr &identity : {cast().ca, cast().server, cast().client}) {
            pair.server.trust(identity);
        }
        pair.server.own(cast().server);
        return true;
    });
    if (is_done) {
        pair.client.own(cast().client);
        pair.client.trust(cast().server);
        EXPECT_TRUE(pair.handshake());
        EXPECT_LT(pair.client.sent[certificate].size(), 100U);
    }
    return is_done;
}

enum class Issued { leaf, ca, crl };

Operation issuing(Issued what)
{
    const auto authority = std::make_shared<Authority>("Root");
    return [what, authority, leaf = authority->issue()](Trial &trial) {
        const aketls_ca ca = {authority->identity->crt, authority->identity->key, Trial::random,
                              &trial};
        const char *name = "client.test";
        const mbedtls_x509_crt *revoked = leaf->crt;
        Chain crt;
        Crl crl;
        const bool is_done = trial.attempt([&] {
            if (what == Issued::crl) {
                return aketls_ca_revoke(crl, &ca, nullptr, &revoked, 1, 0, 60) == 0;
            }
            return (what == Issued::leaf
                        ? aketls_ca_issue(crt, &ca, leaf->key, &name, 1, 0, 60)
                        : aketls_ca_issue_ca(crt, &ca, cast().ca->key, name, 0, 60)) == 0;
        });
        Bytes scalar(32);
        check(mbedtls_mpi_write_binary(&mbedtls_pk_ec(*ca.key)->MBEDTLS_PRIVATE(d), scalar.data(),
                                       scalar.size()));
        trial.secrets.push_back(scalar);
        trial.draws.clear(); // the serial number is one, and is public
        return is_done;
    };
}

void keep_keys(void *secrets, mbedtls_ssl_key_export_type, const unsigned char *master, size_t len,
               const unsigned char *, const unsigned char *, mbedtls_tls_prf_types)
{
    static_cast<std::vector<Bytes> *>(secrets)->emplace_back(master, master + len);
}

// Both roles, from mbedtls_ssl_setup() on.
Operation connecting(Scenario scenario)
{
    return [scenario](Trial &trial) {
        ScenarioPair pair(scenario);
        bool is_set_up = false;
        const bool is_done = trial.attempt([&] {
            for (Endpoint *end : {&pair.client, &pair.server}) {
                mbedtls_ssl_conf_rng(end->conf, Trial::random, &trial);
                mbedtls_ssl_set_export_keys_cb(end->ssl(), keep_keys, &trial.secrets);
            }
            is_set_up = true;
            return pair.handshake();
        });
        if (is_set_up && !is_done) {
            EXPECT_TRUE(cause(pair.client) != "none" || cause(pair.server) != "none");
        }
        trial.wire = joined(pair.records(pair.client)) + joined(pair.records(pair.server));
        return is_done;
    };
}

// No failure may let in a client that a CRL or a policy refuses. Success is that refusal.
Operation refusing(bool by_crl)
{
    const auto authority = std::make_shared<Authority>("Root");
    const auto crl = std::make_shared<Crl>();
    const IdentityPtr client = authority->issue();
    Policy policy;
    by_crl ? authority->revoke(*crl, client) : policy.deny(client);
    return [=](Trial &trial) mutable {
        Pair pair;
        pair.client.own(client);
        pair.client.trust(cast().server);
        pair.server.own(cast().server);
        mbedtls_ssl_conf_ca_chain(pair.server.conf, authority->identity->crt, *crl);
        aketls_ssl_conf_policy(pair.server.conf, policy);
        pair.client.ssl();
        pair.server.ssl();
        EXPECT_FALSE(trial.attempt([&] { return pair.handshake(); }));
        return cause(pair.server) == "revoked";
    };
}

void sweep_with_ecdsa(size_t limit)
{
    for (const Issued what : {Issued::leaf, Issued::ca, Issued::crl}) {
        SCOPED_TRACE(static_cast<int>(what));
        sweep(issuing(what), limit);
    }
    for (const Scenario scenario : {Scenario::certified, Scenario::bcns15}) {
        SCOPED_TRACE(scenario);
        sweep(connecting(scenario), limit);
    }
    sweep(refusing(true), limit, Survival::allowed);
    sweep(refusing(false), limit, Survival::allowed);
}

TEST(FailureSweep, KeyGeneration)
{
    sweep(generating(aketls_pk_generate, "ake2048"));
    sweep(generating(aketls_pk_generate_hybrid, "ake4096"));
}

TEST(FailureSweep, SavingAndLoading)
{
    sweep(saving_and_loading(Scenario::pinned));
    sweep(saving_and_loading(Scenario::hybrid));
}

TEST(FailureSweep, TrustSetUp)
{
    sweep(set_up_a_policy);
    sweep(set_up_a_trust_list, SIZE_MAX, Survival::allowed);
}

TEST(FailureSweep, AcquiringBuffers)
{
    sweep([](Trial &trial) {
        Pair pair;
        Owned<mbedtls_ssl_context, mbedtls_ssl_init, mbedtls_ssl_free> ssl;
        aketls_buffers spare{};
        trial.secrets.emplace_back(32, 's');
        return trial.attempt([&] {
            check(aketls_ssl_acquire_buffers(ssl, &spare));
            // As if another connection had left them.
            std::fill_n(ssl->MBEDTLS_PRIVATE(in_buf), 100, 's');
            std::fill_n(ssl->MBEDTLS_PRIVATE(out_buf), 100, 's');
            return mbedtls_ssl_setup(ssl, pair.server.conf) == 0;
        });
    });
}

TEST(FailureSweep, Handshake)
{
    for (const Scenario scenario : {Scenario::pinned, Scenario::sent, Scenario::hybrid,
                                    Scenario::tls13, Scenario::tls13_hybrid}) {
        SCOPED_TRACE(scenario);
        sweep(connecting(scenario));
    }
}

TEST(FailureSweepSlow, Ake4096)
{
    sweep(connecting(Scenario::ake4096));
}

TEST(FailureSweepSlow, WithEcdsa)
{
    sweep_with_ecdsa(40);
}

// The sweeps above find their signatures in the cache. Here one has never been checked, and is all
// that ties a pin to a denied CA.
TEST(FailureSweep, AFirstSignatureCheck)
{
    Authority ca("Denied");
    const IdentityPtr pinned = ca.issue();
    Policy policy;
    check(aketls_policy_deny_certificate(policy, ca.identity->crt));
    const aketls_trust trust = {pinned->crt, nullptr, policy, nullptr, nullptr, nullptr};
    int ret = MBEDTLS_ERR_X509_ALLOC_FAILED;
    size_t use = 0;
    for (; ret == MBEDTLS_ERR_X509_ALLOC_FAILED; use += 1 + use / 16) {
        Trial trial(Resource::memory, use);
        uint32_t flags = 0;
        trial.attempt([&] {
            ret = aketls_verify_chain(&flags, &trust, pinned->crt, AKETLS_ROLE_CLIENT, nullptr);
            return ret == 0;
        });
        ASSERT_EQ(flags, trial.uses > use ? UINT32_MAX : MBEDTLS_X509_BADCERT_REVOKED) << use;
        ASSERT_EQ(trial.heap.live.size(), 0U);
    }
    EXPECT_GT(use, 100U);
}

TEST(FailureSweepFull, WithEcdsa)
{
    sweep_with_ecdsa(SIZE_MAX);
}

bool begin_bcns15(Trial &trial)
{
    Bytes offer(BCNS15_OFFER_BYTES);
    return trial.attempt([&] {
        bcns15_initiator *state = nullptr;
        const ake15_status status = bcns15_initiate(&state, offer.data(), Trial::random, &trial);
        bcns15_initiator_free(state);
        return status == AKE15_OK;
    });
}

// A set's tables are built at its first use and kept, so this needs a process of its own.
TEST(FailureSweep, TheFirstUseOfASet)
{
    const auto sweep_each_set = [] {
        for (const Operation &operation :
             {generating(aketls_pk_generate, "ake2048"), generating(aketls_pk_generate, "ake4096"),
              Operation(begin_bcns15)}) {
            size_t builds = 0;
            for (size_t use = 0;; use++) {
                Trial trial(Resource::memory, use);
                const bool succeeded = operation(trial);
                builds += trial.heap.live.empty() ? 0 : 1;
                if (succeeded != (trial.uses <= use) || builds > 1) {
                    std::exit(1);
                }
                if (succeeded) {
                    break;
                }
            }
        }
        std::exit(0);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(sweep_each_set(), testing::ExitedWithCode(0), "");
}

TEST(FailureSweep, CatchesPlantedLapses)
{
    for (const Operation &operation :
         {generating(aketls_pk_generate_hybrid, "ake2048"), saving_and_loading(Scenario::pinned),
          connecting(Scenario::pinned)}) {
        for (const Lapse lapse : {Lapse::none, Lapse::ake_skips_wipe, Lapse::mbedtls_skips_wipe,
                                  Lapse::ake_skips_free}) {
            Trial trial(Resource::memory, Trial::never, lapse);
            ASSERT_TRUE(operation(trial));
            if (lapse == Lapse::ake_skips_free) {
                EXPECT_FALSE(trial.heap.live.empty());
                while (!trial.heap.live.empty()) {
                    std::free(trial.heap.live.begin()->first);
                }
            } else if (lapse != Lapse::none) { // which only warms up
                EXPECT_GT(trial.secrets_left(), 0U);
            }
        }
    }
}

} // namespace
} // namespace tls_test

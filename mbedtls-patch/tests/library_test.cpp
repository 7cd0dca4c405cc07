// The library among threads, across a fork and on a small stack.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <list>
#include <set>
#include <thread>

#include "expect.h"
#include "mbedtls/ctr_drbg.h"
#include "mbedtls/entropy.h"
#include "mbedtls/hmac_drbg.h"
#include "mbedtls/ssl_cache.h"
#include "support/scenario.h"

namespace tls_test
{
namespace
{

constexpr size_t thread_count = 8;

struct Generators {
    Generators()
    {
        check(mbedtls_ctr_drbg_seed(ctr, mbedtls_entropy_func, entropy, nullptr, 0));
        check(mbedtls_hmac_drbg_seed(hmac, mbedtls_md_info_from_type(MBEDTLS_MD_SHA256),
                                     mbedtls_entropy_func, entropy, nullptr, 0));
    }

    Owned<mbedtls_entropy_context, mbedtls_entropy_init, mbedtls_entropy_free> entropy;
    Owned<mbedtls_ctr_drbg_context, mbedtls_ctr_drbg_init, mbedtls_ctr_drbg_free> ctr;
    Owned<mbedtls_hmac_drbg_context, mbedtls_hmac_drbg_init, mbedtls_hmac_drbg_free> hmac;
};

void use_generator(Pair &pair, mbedtls_f_rng_t *f_rng, void *p_rng)
{
    mbedtls_ssl_conf_rng(pair.client.conf, f_rng, p_rng);
    mbedtls_ssl_conf_rng(pair.server.conf, f_rng, p_rng);
}

void in_threads(const std::function<void()> &work)
{
    std::vector<std::thread> threads(thread_count);
    for (std::thread &thread : threads) {
        thread = std::thread(work);
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
}

// Runs `work` in a new copy of this program, in which the library has built no table yet.
void expect_passes_afresh(const std::function<void()> &work)
{
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((work(), std::exit(testing::Test::HasFailure())), testing::ExitedWithCode(0), "");
}

// On the two configurations of `shared`. No handshake ends before all have begun.
void connect_at_once(Pair &shared, size_t count)
{
    pthread_barrier_t all_begun;
    ASSERT_EQ(pthread_barrier_init(&all_begun, nullptr, thread_count), 0);
    in_threads([&] {
        std::list<Pair> pairs(count / thread_count);
        for (Pair &pair : pairs) {
            pair.client.conf_in_use = shared.client.conf;
            pair.server.conf_in_use = shared.server.conf;
            EXPECT_EQ(mbedtls_ssl_handshake(pair.client.ssl()), MBEDTLS_ERR_SSL_WANT_READ);
            EXPECT_EQ(mbedtls_ssl_handshake(pair.server.ssl()), MBEDTLS_ERR_SSL_WANT_READ);
        }
        pthread_barrier_wait(&all_begun);
        for (Pair &pair : pairs) {
            EXPECT_TRUE(pair.handshake() && pair.exchange_data());
        }
    });
    pthread_barrier_destroy(&all_begun);
}

TEST(Threads, ShareAConfigurationAGeneratorAndACache)
{
    Generators generators;
    Owned<mbedtls_ssl_cache_context, mbedtls_ssl_cache_init, mbedtls_ssl_cache_free> cache;
    ScenarioPair shared(Scenario::pinned);
    use_generator(shared, mbedtls_ctr_drbg_random, generators.ctr);
    mbedtls_ssl_conf_session_cache(shared.server.conf, cache, mbedtls_ssl_cache_get,
                                   mbedtls_ssl_cache_set);
    connect_at_once(shared, 200);
}

// Here each thread has its own generator: a shared one's lock could hide a race from the sanitizer.
TEST(ThreadsFull, ShareAConfigurationOfEachKind)
{
    for (const Scenario scenario : {Scenario::pinned, Scenario::sent, Scenario::hybrid,
                                    Scenario::ake4096, Scenario::certified, Scenario::bcns15}) {
        SCOPED_TRACE(scenario);
        ScenarioPair shared(scenario);
        connect_at_once(shared, scenario == Scenario::pinned ? 200 : 24);
    }
}

TEST(Threads, MayAllBeTheFirstToUseTheLibrary)
{
    expect_passes_afresh([] {
        in_threads([] {
            Pair pair;
            expect_connects(pair.pin(make_ake15("server.test"), make_ake15("client.test")));
        });
    });
}

// The negative control for ThreadSanitizer: a callback changes the configuration that is in use.
TEST(Threads, DISABLED_PlantedRace)
{
    ScenarioPair shared(Scenario::pinned);
    const auto meddle = [](void *conf, mbedtls_x509_crt *, int, uint32_t *) {
        aketls_ssl_conf_weak_sets(static_cast<mbedtls_ssl_config *>(conf),
                                  AKETLS_WEAK_SETS_REFUSED);
        return 0;
    };
    mbedtls_ssl_conf_verify(shared.server.conf, meddle, shared.server.conf);
    connect_at_once(shared, 24);
}

constexpr size_t value_bytes = 24, values_per_handshake = 6;

// Of each side: the hello's random behind its time, and both ends of the key-exchange message, the
// second of which is the X25519 point. Empty unless the handshake completes.
Bytes fresh_values(Pair &pair)
{
    Bytes values;
    if (pair.handshake()) {
        for (auto [end, hello, exchange] :
             {std::tuple(&pair.client, client_hello, MBEDTLS_SSL_HS_CLIENT_KEY_EXCHANGE),
              std::tuple(&pair.server, server_hello, MBEDTLS_SSL_HS_SERVER_KEY_EXCHANGE)}) {
            const Bytes &share = end->sent[exchange];
            for (const auto start :
                 {end->sent[hello].cbegin() + 6, share.begin(), share.end() - value_bytes}) {
                values.insert(values.end(), start, start + value_bytes);
            }
        }
    }
    return values;
}

// Eight children and then their parent each run one handshake. How many of their values differ?
size_t distinct_after_forks(mbedtls_f_rng_t *f_rng, void *p_rng)
{
    ScenarioPair pair(Scenario::hybrid);
    use_generator(pair, f_rng, p_rng);
    EXPECT_TRUE(pair.handshake());
    pair.reset();

    std::set<Bytes> distinct;
    const auto collect = [&](const Bytes &values) {
        for (auto start = values.begin(); start != values.end(); start += value_bytes) {
            distinct.emplace(start, start + value_bytes);
        }
    };
    for (int child = 0; child < 8; child++) {
        int ends[2];
        EXPECT_EQ(pipe(ends), 0);
        const pid_t id = fork();
        if (id == 0) {
            const Bytes values = fresh_values(pair);
            _exit(write(ends[1], values.data(), values.size()) < 0);
        }
        close(ends[1]);
        Bytes values(values_per_handshake * value_bytes);
        EXPECT_EQ(read(ends[0], values.data(), values.size()), static_cast<ssize_t>(values.size()));
        close(ends[0]);
        EXPECT_EQ(waitpid(id, nullptr, 0), id);
        collect(values);
    }
    collect(fresh_values(pair));
    return distinct.size();
}

TEST(Fork, ChildrenOfASeededProcessShareNoValue)
{
    Generators generators;
    EXPECT_EQ(distinct_after_forks(mbedtls_ctr_drbg_random, generators.ctr),
              9 * values_per_handshake);
    EXPECT_EQ(distinct_after_forks(mbedtls_hmac_drbg_random, generators.hmac),
              9 * values_per_handshake);
}

TEST(Fork, CatchesAGeneratorThatRepeats)
{
    EXPECT_LT(distinct_after_forks(test_random, nullptr), 8 * values_per_handshake);
}

void *generate_and_connect(void *)
{
    for (const Scenario scenario : {Scenario::pinned, Scenario::sent, Scenario::hybrid,
                                    Scenario::ake4096, Scenario::certified, Scenario::bcns15}) {
        // On the heap, so that the stack is the library's.
        const auto pair = std::make_unique<ScenarioPair>(scenario);
        EXPECT_TRUE(pair->handshake() && pair->exchange_data()) << scenario;
    }
    return nullptr;
}

// The guard is too wide for any frame to step over.
void run_on_stack(size_t bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    ASSERT_TRUE(pthread_attr_init(&attributes) == 0 &&
                pthread_attr_setstacksize(&attributes, bytes) == 0 &&
                pthread_attr_setguardsize(&attributes, 1 << 20) == 0 &&
                pthread_create(&thread, &attributes, generate_and_connect, nullptr) == 0);
    pthread_join(thread, nullptr);
}

TEST(Stack, Of64KiBSufficesAndOneOf16KiBDoesNot)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__x86_64__)
    GTEST_SKIP() << "sanitizers enlarge frames, and other systems allow no stack this small";
#endif
    expect_passes_afresh([] { run_on_stack(64 << 10); });
    EXPECT_EXIT(run_on_stack(16 << 10), testing::KilledBySignal(SIGSEGV), "");
}

} // namespace
} // namespace tls_test

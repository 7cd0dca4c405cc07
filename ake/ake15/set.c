/* The parameter sets, and the domain that is built once for each. */
#include "ake15/set.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "ake15/hash.h"
#include "base/cpu.h"

static const ake15_set sets[] = {
    {
        .id = 1,
        .name = "ake2048",
        .ring = {.n = 2048, .bits = 50, .q = ((u128)1 << 50) - 16383, .psi = 1080667890455},
        .wide = &gauss_ct_wide_ake2048,
        .mu = 37,
        .h = 43,
        .log_m = (int64_t)262 << 35,
        .max_norm = 47274,
        .max_correlation = 1230000000,
    },
};

#define SET_COUNT (sizeof sets / sizeof sets[0])

const ake15_set *ake15_set_by_index(size_t index)
{
    return index < SET_COUNT ? &sets[index] : NULL;
}

const ake15_set *ake15_set_by_id(uint16_t id)
{
    for (size_t i = 0; i < SET_COUNT; i++) {
        if (sets[i].id == id) {
            return &sets[i];
        }
    }
    return NULL;
}

const ake15_set *ake15_set_by_name(const char *name)
{
    for (size_t i = 0; name != NULL && i < SET_COUNT; i++) {
        if (strcmp(sets[i].name, name) == 0) {
            return &sets[i];
        }
    }
    return NULL;
}

uint16_t ake15_set_id(const ake15_set *set)
{
    return set->id;
}

const char *ake15_set_name(const ake15_set *set)
{
    return set->name;
}

size_t ake15_public_key_bytes(const ake15_set *set)
{
    return set->ring.n / 8 * set->ring.bits;
}

size_t ake15_private_key_bytes(const ake15_set *set)
{
    return 2 * set->ring.n;
}

size_t ake15_offer_bytes(const ake15_set *set)
{
    return ake15_public_key_bytes(set);
}

size_t ake15_reply_bytes(const ake15_set *set)
{
    return ake15_public_key_bytes(set) + set->ring.n / 8;
}

static bool build_domain(ake15_domain *domain, const ake15_set *set)
{
    domain->set = set;
    if (!ake_ring_init(&domain->ring, &set->ring, ake_ring_best_backend(&set->ring))) {
        return false;
    }
    domain->a = aligned_alloc(RING_ALIGN, domain->ring.poly_bytes);
    if (domain->a == NULL || !ake15_expand_a(domain->a, set, &domain->ring)) {
        free(domain->a);
        ake_ring_release(&domain->ring);
        return false;
    }
    return true;
}

ake15_status ake15_domain_of(const ake15_domain **domain, const ake15_set *set)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static ake15_domain domains[SET_COUNT];
    static atomic_bool built[SET_COUNT];
    const size_t i = (size_t)(set - sets);

    if (!base_cpu_rounds_to_nearest()) {
        return AKE15_ERR_ROUNDING;
    }
    if (!atomic_load(&built[i])) {
        pthread_mutex_lock(&lock);
        if (!atomic_load(&built[i])) {
            atomic_store(&built[i], build_domain(&domains[i], set));
        }
        pthread_mutex_unlock(&lock);
    }
    *domain = &domains[i];
    return atomic_load(&built[i]) ? AKE15_OK : AKE15_ERR_MEMORY;
}

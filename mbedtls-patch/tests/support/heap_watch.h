// Stands between the library and the heap: fails one allocation, and sees leaks and what is freed.
// It needs the link options of tls_sweep_test, and a program with one thread.
#pragma once

#include <functional>
#include <map>

#include "support/identity.h"

namespace tls_test
{

// Faults that stand in for a careless library, as negative controls.
enum class Lapse { none, ake_skips_wipe, ake_skips_free, mbedtls_skips_wipe };

// Watches while it exists.
class HeapWatch
{
public:
    explicit HeapWatch(Lapse planted = Lapse::none);
    ~HeapWatch();
    HeapWatch(const HeapWatch &) = delete;
    HeapWatch &operator=(const HeapWatch &) = delete;

    // Is asked before each allocation whether to fail it.
    std::function<bool()> should_fail = [] { return false; };

    std::map<void *, size_t> live;
    // The blocks that were freed with anything but zeros in them, one after another.
    Bytes remains;
    // How many of them were the exchange's and no public key. The exchange's secrets take too many
    // forms to be searched for, so all else that it frees must be zero.
    size_t unwiped_blocks = 0;
    // The exchange's session keys, as they were derived.
    std::vector<Bytes> session_keys;

    const Lapse lapse;
};

} // namespace tls_test

#include "aketls/net/memory_reserve.h"

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

namespace app
{
namespace
{

// From malloc, so that memory which the heap has kept can make the reserve good. A block holds a
// connection's largest buffer, and is never touched.
constexpr size_t block_bytes = size_t{256} << 10;
constexpr size_t data_blocks_per_thread = 3, spare_blocks = 12;

std::mutex mutex;
std::vector<void *> *blocks = nullptr;
std::atomic<size_t> held{0};
size_t for_data = 0, whole = 0;

void release_block()
{
    const std::lock_guard lock(mutex);
    if (blocks->empty()) {
        throw std::bad_alloc();
    }
    std::free(blocks->back());
    blocks->pop_back();
    held = blocks->size();
}

bool holds(size_t wanted)
{
    if (held >= wanted) {
        return true;
    }
    const std::lock_guard lock(mutex);
    while (blocks->size() < wanted) {
        void *block = std::malloc(block_bytes);
        if (block == nullptr) {
            break;
        }
        blocks->push_back(block);
    }
    held = blocks->size();
    return held >= wanted;
}

bool is_limited(int resource)
{
    rlimit cap{};
    return getrlimit(resource, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY;
}

// Under a cap on address space glibc may be unable to give a thread a heap of its own. That thread
// then maps each allocation, and cannot use a block that the reserve returns to the main heap.
void share_one_heap_if_capped()
{
#ifdef __GLIBC__
    if (is_limited(RLIMIT_AS)) {
        mallopt(M_ARENA_MAX, 1);
    }
#endif
}

} // namespace

bool is_memory_capped()
{
    static const bool is_capped = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    return is_capped;
}

void hold_memory_reserve(size_t threads)
{
    share_one_heap_if_capped();
    for_data = data_blocks_per_thread * threads;
    whole = for_data + spare_blocks;
    blocks = new std::vector<void *>;
    blocks->reserve(whole);
    if (!holds(whole)) {
        throw std::bad_alloc();
    }
    std::set_new_handler(release_block);
}

bool has_memory_for_newcomers()
{
    return holds(whole);
}

bool has_memory_for_data()
{
    return holds(for_data);
}

} // namespace app

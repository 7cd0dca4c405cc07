#include "aketls/tunnel/admission.h"

namespace app
{

bool Admission::has_room()
{
    const std::lock_guard lock(mutex_);
    is_awaited_ = is_full();
    return !is_awaited_;
}

Admission::Verdict Admission::admit()
{
    const std::lock_guard lock(mutex_);
    Verdict verdict;
    // Under either cap, peers that have proved nothing must not keep out one that would.
    if (handshakes_.size() >= limits_.handshakes ||
        handshakes_.size() + established_ >= limits_.connections) {
        if (!limits_.evicts || handshakes_.empty()) {
            return verdict;
        }
        verdict.evicted = handshakes_.extract(handshakes_.begin()).value();
    }
    handshakes_.insert(next_);
    verdict.id = next_++;
    queued_++;
    return verdict;
}

void Admission::start()
{
    const std::lock_guard lock(mutex_);
    queued_--;
    announce_room();
}

bool Admission::establish(Id id)
{
    const std::lock_guard lock(mutex_);
    const size_t found = handshakes_.erase(id);
    established_ += found;
    announce_room();
    return found != 0;
}

void Admission::end(Id id, bool was_established)
{
    const std::lock_guard lock(mutex_);
    handshakes_.erase(id);
    established_ -= was_established ? 1 : 0;
    announce_room();
}

Admission::Counts Admission::counts()
{
    const std::lock_guard lock(mutex_);
    return {handshakes_.size() + established_, handshakes_.size()};
}

bool Admission::is_full() const
{
    return queued_ >= limits_.queued ||
           (!limits_.evicts && handshakes_.size() >= limits_.handshakes);
}

void Admission::announce_room()
{
    if (is_awaited_ && !is_full()) {
        is_awaited_ = false;
        room_made_();
    }
}

} // namespace app

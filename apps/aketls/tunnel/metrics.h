#pragma once

#include "aketls/net/connection.h"
#include "aketls/tunnel/admission.h"

#include <atomic>
#include <map>

namespace app
{

// What a service has done so far. Threads share it. No label comes from a peer.
class Metrics
{
public:
    void count_handshake(bool resumed) { (resumed ? resumed_ : full_)++; }
    void count_traffic(const Traffic &traffic);
    void count_end(const std::optional<Failure> &failure);
    void count_reload(bool succeeded) { (succeeded ? good_reloads_ : bad_reloads_)++; }

    // In Prometheus's text format.
    std::string render(const Admission::Counts &now, size_t max_connections, const Config &config);

private:
    std::atomic<uint64_t> full_{0}, resumed_{0}, received_{0}, sent_{0}, ended_well_{0};
    std::atomic<uint64_t> good_reloads_{0}, bad_reloads_{0};
    std::mutex mutex_;
    std::map<std::string, uint64_t> failures_;
};

} // namespace app

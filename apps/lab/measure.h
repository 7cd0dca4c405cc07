// Times contenders against each other.
#pragma once

#include "lab/contender.h"

#include <vector>

namespace app
{

// Thread CPU time of one operation, in microseconds.
struct Spread {
    double mean, median, p99;
};

// Needs at least one value.
Spread spread_of(std::vector<double> values);

struct Measurement {
    Contender::Label label;
    std::array<Spread, 2> side_us; // indexed by Side
    Spread total_us;
    // Of the last handshake. TLS records with their headers, without TCP/IP.
    std::array<size_t, 2> bytes_sent;
    std::vector<size_t> flight_bytes;
};

// Times `count` handshakes of each contender on this thread. They take turns in short rounds, so
// that a change in the machine's load or clock speed meets all of them.
std::vector<Measurement> measure(const std::vector<std::unique_ptr<Contender>> &contenders,
                                 size_t count);

} // namespace app

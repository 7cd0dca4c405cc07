// One side of a contender over TCP, on 127.0.0.1. After each handshake the client sends a byte, and
// the server answers with one.
#pragma once

#include "lab/contender.h"

#include <functional>

namespace app
{

// Takes `count` connections in turn, on a free port.
void serve(Contender &contender, long count, const std::function<void(uint16_t port)> &listening);

// Wall time since each connection began, in microseconds.
struct Visits {
    std::vector<double> connect_us, first_byte_us;
};

Visits visit(Contender &contender, uint16_t port, long count);

} // namespace app

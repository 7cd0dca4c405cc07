#pragma once

#include <array>
#include <memory>
#include <string>

namespace app
{

enum Side { client_side, server_side };
constexpr std::array<Side, 2> both_sides = {client_side, server_side};

constexpr Side other(Side side)
{
    return side == client_side ? server_side : client_side;
}

// A TLS stack and configuration that shakes hands with itself in memory: one row of the results.
// The caller holds the clock, so every row is timed alike. Failures are thrown.
class Contender
{
public:
    struct Label {
        std::string name, library, suite;
    };

    virtual ~Contender() = default;
    virtual Label label() const = 0;

    // Timed, in this order for each side. `advance` runs until it needs the other side, and
    // returns whether the handshake is complete.
    virtual void create(Side side) = 0;
    virtual bool advance(Side side) = 0;
    virtual void destroy(Side side) = 0;

    // Not timed. `reset` comes before each handshake, and `verify` before `destroy`: it throws
    // unless this was the full, mutually authenticated handshake that the label names.
    virtual void reset() = 0;
    virtual void verify() const = 0;
    virtual size_t bytes_sent(Side side) const = 0;
};

} // namespace app

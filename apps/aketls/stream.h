#pragma once

#include <cstdint>
#include <functional>
#include <system_error>

namespace app
{

// A two-way byte stream on an event loop.
//
// One read and one write may be pending at a time. Handlers run from the loop, never from within
// the call, and must keep the stream and the buffer alive until they are run or dropped.
class Stream
{
public:
    using ReadHandler = std::function<void(std::error_code, size_t count)>;
    using WriteHandler = std::function<void(std::error_code)>;

    virtual ~Stream() = default;

    // Reads at least one byte. A count of zero without an error is the end of the input.
    virtual void read(uint8_t *buffer, size_t size, ReadHandler done) = 0;

    // Writes every byte.
    virtual void write(const uint8_t *data, size_t size, WriteHandler done) = 0;

    // Tells the other end that nothing more will be written. No write may be pending.
    virtual void end_output() = 0;

    // Abandons both directions. A pending handler may still run, or may be dropped.
    virtual void close() = 0;
};

} // namespace app

// Stream sockets on an event loop.
#pragma once

#include "aketls/net/event_loop.h"
#include "aketls/net/stream.h"

#include <memory>

namespace app
{

// Whether closing the TCP socket `fd` sends a reset. That holds too if the process is killed.
// Unix sockets have no reset.
void set_reset_on_close(int fd, bool reset);

// A listener passes these on to the sockets that it accepts.
struct SocketOptions {
    int keepalive_seconds = 0; // zero for none
    bool resets_on_close = false;

    void apply(int fd, int family) const;
};

// Gives one read for each turn of the loop, so that no connection can keep the others waiting.
class Socket final : public Stream
{
public:
    // Owns `fd`, which is non-blocking.
    Socket(Loop &loop, int fd, Task ready) noexcept : watch_(loop, fd, std::move(ready)) {}

    Transfer read(uint8_t *buffer, size_t size) override;
    Transfer write(const uint8_t *data, size_t size) override;
    void end_output() override;
    // Undoes set_reset_on_close().
    void finish() override;
    std::error_code breakage() override;
    bool broke_after_input() const override;
    size_t undelivered() const override;

    // Lets what is written from now on wait for the end of the output, and share a packet with it.
    void expect_end() { is_ending_ = true; }

    int fd() const { return watch_.fd(); }
    bool may_read() const { return !watch_.is_awaiting(Watch::input); }
    bool may_write() const { return !watch_.is_awaiting(Watch::output); }

private:
    friend class Dialer;
    void note_error(int code);

    Watch watch_;
    // The system reports an error once, and then lets the input seem to end cleanly.
    int error_ = 0;
    bool is_ending_ = false;
};

// Makes a Socket, or closes `fd` and throws.
std::unique_ptr<Socket> adopt_socket(Loop &loop, int fd, Task ready);

} // namespace app

// Stream sockets on an event loop.
#pragma once

#include "aketls/net/event_loop.h"
#include "aketls/net/socket_address.h"
#include "aketls/net/stream.h"

namespace app
{

// Whether closing the TCP socket `fd` sends a reset. That holds too if the process is killed.
// Unix sockets have no reset.
void set_reset_on_close(int fd, bool reset);

// Gives one read for each turn of the loop, so that no connection can keep the others waiting.
class Socket final : public Stream
{
public:
    // Owns `fd`, which is non-blocking.
    Socket(Loop &loop, int fd, Task ready);

    Transfer read(uint8_t *buffer, size_t size) override;
    Transfer write(const uint8_t *data, size_t size) override;
    void end_output() override;
    // Undoes set_reset_on_close().
    void finish() override;

    int fd() const { return watch_.fd(); }

private:
    friend class Dialer;
    Watch watch_;
    bool has_had_turn_ = false;
};

// Connects to the first of several addresses that answers within `timeout`.
class Dialer
{
public:
    // `addresses` must outlive the dialer. `ready` says when to poll, and passes to the socket.
    Dialer(Loop &loop, const std::vector<SocketAddress> &addresses, Clock::duration timeout,
           Task ready);

    // Returns the socket once it is connected. Sets `error` if no address is left.
    std::unique_ptr<Socket> poll(std::error_code &error);

private:
    int attempt(const SocketAddress &address);

    Loop &loop_;
    const std::vector<SocketAddress> &addresses_;
    Clock::duration timeout_;
    Task ready_;
    Timer timer_;
    size_t next_ = 0;
    std::unique_ptr<Socket> socket_;
    Clock::time_point deadline_;
};

} // namespace app

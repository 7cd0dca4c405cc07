#include "aketls/net/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <cerrno>
#include <utility>

namespace app
{
namespace
{

// A Unix socket with a full backlog refuses at once, and offers nothing to wait for.
constexpr std::chrono::milliseconds full_backlog_delay{10};

// A Unix socket lacks some of these, and does not need them.
void enable(int fd, int level, int option)
{
    const int on = 1;
    (void)setsockopt(fd, level, option, &on, sizeof on);
}

std::error_code error_unless_blocked()
{
    return errno == EAGAIN || errno == EINTR ? std::error_code()
                                             : std::error_code(errno, std::generic_category());
}

} // namespace

void set_reset_on_close(int fd, bool reset)
{
    const linger value = {reset ? 1 : 0, 0};
    (void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &value, sizeof value);
}

Socket::Socket(Loop &loop, int fd, Task ready) : watch_(loop, fd, std::move(ready))
{
    enable(fd, IPPROTO_TCP, TCP_NODELAY);
    enable(fd, SOL_SOCKET, SO_KEEPALIVE);
}

Transfer Socket::read(uint8_t *buffer, size_t size)
{
    if (std::exchange(has_had_turn_, false) || watch_.is_awaiting(Watch::input)) {
        watch_.await(Watch::input);
        return {};
    }
    const ssize_t count = recv(fd(), buffer, size, 0);
    if (count >= 0) {
        has_had_turn_ = true;
        return {static_cast<size_t>(count), count == 0, {}};
    }
    const std::error_code error = error_unless_blocked();
    if (!error) {
        watch_.await(Watch::input);
    }
    return {0, false, error};
}

Transfer Socket::write(const uint8_t *data, size_t size)
{
    if (watch_.is_awaiting(Watch::output)) {
        return {};
    }
    const ssize_t count = send(fd(), data, size, MSG_NOSIGNAL);
    const Transfer result = count >= 0 ? Transfer{static_cast<size_t>(count), false, {}}
                                       : Transfer{0, false, error_unless_blocked()};
    if (result.count < size && !result.error) {
        watch_.await(Watch::output);
    }
    return result;
}

void Socket::end_output()
{
    // If the other end is gone, the next read says so.
    (void)shutdown(fd(), SHUT_WR);
}

void Socket::finish()
{
    set_reset_on_close(fd(), false);
}

Dialer::Dialer(Loop &loop, const std::vector<SocketAddress> &addresses, Clock::duration timeout,
               Task ready)
    : loop_(loop), addresses_(addresses), timeout_(timeout), ready_(std::move(ready)), timer_(loop)
{
}

std::unique_ptr<Socket> Dialer::poll(std::error_code &error)
{
    for (; next_ < addresses_.size(); next_++) {
        const int code = attempt(addresses_[next_]);
        if (code == 0 || code == EINPROGRESS) {
            error.clear();
            return code == 0 ? std::move(socket_) : nullptr;
        }
        error.assign(code, std::generic_category());
        socket_.reset();
    }
    return nullptr;
}

// Returns 0, EINPROGRESS, or why the address is of no use.
int Dialer::attempt(const SocketAddress &address)
{
    const auto connect_now = [&] {
        return connect(socket_->fd(), address.get(), address.size) == 0 ? 0 : errno;
    };
    if (!socket_) {
        const int fd = socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd < 0) {
            return errno;
        }
        socket_ = std::make_unique<Socket>(loop_, fd, ready_);
        deadline_ = Clock::now() + timeout_;
    }
    int code = connect_now();
    // Asking again gives the outcome, which on loopback is known already.
    code = code == EINPROGRESS ? connect_now() : code;
    if (code != EALREADY && code != EAGAIN) {
        return code;
    }
    const Clock::time_point now = Clock::now();
    if (now >= deadline_) {
        return ETIMEDOUT;
    }
    if (code == EALREADY) {
        socket_->watch_.await(Watch::output);
    }
    timer_.set(code == EALREADY ? deadline_ : now + full_backlog_delay, ready_);
    return EINPROGRESS;
}

} // namespace app

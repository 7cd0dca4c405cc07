#include "aketls/net/socket.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace app
{
namespace
{

void set_option(int fd, int level, int option, int value)
{
    (void)setsockopt(fd, level, option, &value, sizeof value);
}

int get_option(int fd, int option)
{
    int value = 0;
    socklen_t size = sizeof value;
    (void)getsockopt(fd, SOL_SOCKET, option, &value, &size);
    return value;
}

} // namespace

void set_reset_on_close(int fd, bool reset)
{
    const linger value = {reset ? 1 : 0, 0};
    (void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &value, sizeof value);
}

void SocketOptions::apply(int fd, int family) const
{
    if (family == AF_UNIX) {
        return;
    }
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    if (keepalive_seconds > 0) {
        set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, keepalive_seconds);
        set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, std::max(1, keepalive_seconds / 4));
        set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    }
    if (resets_on_close) {
        set_reset_on_close(fd, true);
    }
}

Transfer Socket::read(uint8_t *buffer, size_t size)
{
    if (!may_read()) {
        return {};
    }
    const ssize_t count = recv(fd(), buffer, size, 0);
    if (count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR))) {
        watch_.await(Watch::input);
        return {static_cast<size_t>(std::max<ssize_t>(count, 0)), false, {}};
    }
    if (count < 0) {
        note_error(errno);
    }
    if (error_ == 0 || broke_after_input()) {
        return {0, true, {}};
    }
    return {0, false, breakage()};
}

Transfer Socket::write(const uint8_t *data, size_t size)
{
    if (!may_write()) {
        return {};
    }
    const ssize_t count = send(fd(), data, size, MSG_NOSIGNAL | (is_ending_ ? MSG_MORE : 0));
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
        note_error(errno);
        return {0, false, breakage()};
    }
    const auto written = static_cast<size_t>(std::max<ssize_t>(count, 0));
    if (written < size) {
        watch_.await(Watch::output);
    }
    return {written, false, {}};
}

void Socket::end_output()
{
    // If the other end is gone, the next read says so.
    (void)shutdown(fd(), SHUT_WR);
}

void Socket::finish()
{
    // Closing with unread input would reset, and drop what is waiting for the end.
    if (is_ending_) {
        end_output();
    }
    set_reset_on_close(fd(), false);
}

std::error_code Socket::breakage()
{
    if (error_ == 0 && watch_.has_failed()) {
        error_ = get_option(fd(), SO_ERROR);
    }
    return {error_, std::generic_category()};
}

// Linux reports a reset as EPIPE if it follows a FIN, and otherwise as ECONNRESET.
bool Socket::broke_after_input() const
{
    return error_ == EPIPE;
}

// What a Unix socket has taken is with its reader already.
size_t Socket::undelivered() const
{
    int count = 0;
    const bool is_known =
        get_option(fd(), SO_DOMAIN) != AF_UNIX && ioctl(fd(), SIOCOUTQ, &count) == 0;
    return is_known ? static_cast<size_t>(count) : 0;
}

void Socket::note_error(int code)
{
    error_ = error_ != 0 ? error_ : code;
}

std::unique_ptr<Socket> adopt_socket(Loop &loop, int fd, Task ready)
{
    try {
        return std::make_unique<Socket>(loop, fd, std::move(ready));
    } catch (...) {
        close(fd);
        throw;
    }
}

} // namespace app

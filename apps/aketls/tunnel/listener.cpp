#include "aketls/tunnel/listener.h"

#include "common/error.h"
#include "common/text.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

namespace app
{
namespace
{

constexpr std::chrono::milliseconds retry_delay{100};
constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
// Accepting must outrun a flood, since a good client cannot be told from it in the backlog. So it
// gets far more of a turn than the flood's handshakes do.
constexpr int accepts_per_turn = 512;
// The port that the system picks for the first address may be taken on another.
constexpr int port_attempts = 8;

// Only a socket, and only one that nothing listens on, is removed.
void remove_stale_socket(const std::string &path, const SocketAddress &address)
{
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) {
        return;
    }
    const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
    if (probe && connect(probe.get(), address.get(), address.size) != 0 && errno == ECONNREFUSED) {
        unlink(path.c_str());
    }
}

// The options come first, so that even the first connection inherits them.
bool listen_on(int fd, const SocketAddress &address, SocketOptions options)
{
    const int on = 1;
    options.apply(fd, address.family());
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           bind(fd, address.get(), address.size) == 0 && listen(fd, SOMAXCONN) == 0;
}

} // namespace

Listener::Listener(Loop &loop, Address address, const std::vector<SocketAddress> &candidates,
                   SocketOptions options, Handlers handlers)
    : address_(std::move(address)), handlers_(std::move(handlers)), retry_(loop)
{
    if (address_.is_unix()) {
        remove_stale_socket(address_.path, candidates.front());
    }
    int error = bind_all(loop, candidates, options);
    for (int left = port_attempts; error == EADDRINUSE && address_.port == 0 && left > 0; left--) {
        error = bind_all(loop, candidates, options);
    }
    if (error != 0) {
        throw Error("cannot listen on " + address_.to_string() + ": " +
                    std::generic_category().message(error));
    }
    if (address_.is_unix()) {
        (void)lstat(address_.path.c_str(), &own_file_);
    }
    resume();
}

// A successor may have put its own socket there. While ours is open, no other file has its inode.
Listener::~Listener()
{
    struct stat now = {};
    if (address_.is_unix() && lstat(address_.path.c_str(), &now) == 0 &&
        now.st_dev == own_file_.st_dev && now.st_ino == own_file_.st_ino) {
        unlink(address_.path.c_str());
    }
}

void Listener::resume()
{
    for (Watch &watch : watches_) {
        watch.await(Watch::input);
    }
}

void Listener::announce(const char *what) const
{
    for (const Watch &watch : watches_) {
        log_line(std::string(std::exchange(what, "also")) + " on " +
                 (address_.is_unix() ? address_.to_string()
                                     : SocketAddress::local(watch.fd()).to_string()));
    }
}

// Returns 0 or an errno. A busy port is an error on any address, since clients would reach the
// other listener there.
int Listener::bind_all(Loop &loop, const std::vector<SocketAddress> &candidates,
                       SocketOptions options)
{
    watches_.clear();
    int error = 0;
    for (SocketAddress candidate : candidates) {
        if (!watches_.empty()) {
            candidate.set_port(SocketAddress::local(watches_.front().fd()).port());
        }
        const int fd = socket(candidate.family(), SOCK_STREAM | socket_flags, 0);
        if (fd >= 0 && listen_on(fd, candidate, options)) {
            watches_.emplace_back(loop, fd, [this, index = watches_.size()] {
                accept(*std::next(watches_.begin(), static_cast<ptrdiff_t>(index)));
            });
            continue;
        }
        error = errno;
        const Descriptor unused(fd);
        if (error != EADDRNOTAVAIL && error != EAFNOSUPPORT) {
            return error;
        }
    }
    return watches_.empty() ? error : 0;
}

void Listener::accept(Watch &watch)
{
    for (int left = accepts_per_turn; left > 0; left--) {
        if (!handlers_.has_room()) {
            return;
        }
        SocketAddress from;
        const int fd = accept4(watch.fd(), from.get(), &from.size, socket_flags);
        const int error = fd >= 0 ? 0 : errno;
        if (error != 0 && error != EAGAIN && error != ECONNABORTED) {
            retry_.set(Clock::now() + retry_delay, [this] { resume(); });
            if (std::exchange(last_error_, error) != error) {
                log_line("aketls: warning: cannot accept, and will retry: " +
                         std::generic_category().message(error));
            }
            return;
        }
        if (fd < 0) {
            break;
        }
        last_error_ = 0;
        try {
            handlers_.accepted(fd, from);
        } catch (const std::bad_alloc &) {
            break;
        }
    }
    watch.await(Watch::input);
}

} // namespace app

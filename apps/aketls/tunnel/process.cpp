#include "aketls/tunnel/process.h"

#include "common/error.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace app
{
namespace
{

int open_signals()
{
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        sigaddset(&signals, signal);
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    const int fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (fd < 0) {
        throw_errno("cannot watch for signals");
    }
    return fd;
}

} // namespace

size_t usable_cores()
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
        return static_cast<size_t>(CPU_COUNT(&cores));
    }
    return std::max(1U, std::thread::hardware_concurrency());
}

size_t raise_descriptor_limit()
{
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) {
        throw_errno("cannot read the limit on open files");
    }
    const rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

Signals::Signals(Loop &loop, std::function<void(int)> handler)
    : handler_(std::move(handler)), watch_(loop, open_signals(), [this] { receive(); })
{
    watch_.await(Watch::input);
}

void Signals::receive()
{
    watch_.await(Watch::input);
    signalfd_siginfo received{};
    if (read(watch_.fd(), &received, sizeof received) == sizeof received) {
        handler_(static_cast<int>(received.ssi_signo));
    }
}

} // namespace app

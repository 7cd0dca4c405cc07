#pragma once

#include "aketls/net/profile.h"
#include "aketls/net/relay.h"

namespace app
{

struct Failure {
    const char *cause; // a stable word, for logs and metrics
    std::string message;
};

// One connection's life: it connects or reads the PROXY header, shakes hands, finds its plain side
// and relays. Every stage has a deadline. Unless both directions end cleanly, a plain socket is
// reset and the peer gets no close_notify.
class Connection
{
public:
    // No call may destroy the connection.
    class Owner
    {
    public:
        // The peer is authenticated, and no data has moved. A failure refuses it after all.
        virtual std::optional<Failure> established(const Connection &connection) = 0;
        virtual void moved(const Traffic &) {}
        // Called once, and last.
        virtual void ended(const Connection &connection) = 0;

    protected:
        ~Owner() = default;
    };

    Connection(Loop &loop, std::shared_ptr<const Profile> profile, Owner &owner);

    // Serves a socket, which it then owns: the peer's for a server, the application's for a client.
    // The application's must be set to reset on close.
    void start(int fd, const SocketAddress &from);
    // Serves standard input and output, as a client.
    void start_on_stdio();

    // Ends at once.
    void abort(Failure failure);

    const Profile &profile() const { return *profile_; }
    const Session &session() const { return link_.session(); }
    const Wire &wire() const { return link_.wire(); }
    const Traffic &traffic() const { return traffic_; }
    Clock::duration age() const { return Clock::now() - since_; }
    const std::optional<Failure> &failure() const { return failure_; }

    // Where it came from, and the proxy that said so, if one did.
    const std::string &from() const { return from_; }
    const std::string &via() const { return via_; }

private:
    enum class Stage { dial_server, read_header, handshake, dial_backend, relay, linger, ended };

    template <typename Step> void guarded(Step step);
    void begin();
    void advance();
    Task waker();
    std::unique_ptr<Socket> dial();
    void dial_server();
    void read_header();
    void shake_hands();
    void dial_backend();
    void start_relay(std::unique_ptr<Stream> plain, Bytes preface = {});
    void relay();
    void watch_idleness();
    const char *cause_now() const;
    void fail(Failure failure);
    void end();

    Loop &loop_;
    std::shared_ptr<const Profile> profile_;
    Owner &owner_;
    Stage stage_ = Stage::handshake;
    Timer timer_;
    Clock::time_point since_ = Clock::now(), last_activity_;

    SecureLink link_;
    std::unique_ptr<Socket> accepted_; // until the link or the relay takes it
    Bytes header_;                     // the part of a PROXY header that has come
    std::unique_ptr<Dialer> dialer_;
    std::unique_ptr<Relay> relay_;
    bool send_has_failed_ = false;

    std::string from_, via_;
    std::optional<ProxyRoute> route_;
    Traffic traffic_;
    std::optional<Failure> failure_;
};

} // namespace app

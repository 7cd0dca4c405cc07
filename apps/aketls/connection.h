#pragma once

#include "aketls/event_loop.h"
#include "common/session.h"

#include <array>

namespace app
{

struct Timeouts {
    Clock::duration handshake;
    Clock::duration idle; // zero for none
};

// Runs the handshake on a socket, then relays between it and a plain stream in both directions.
//
// Nothing is read from one side until the other has taken the last piece, so memory is bounded.
// The directions end separately: the end of the plain input becomes a close_notify, and only the
// peer's close_notify ends the plain output.
class Connection : public std::enable_shared_from_this<Connection>
{
public:
    struct Events {
        // The peer is authenticated. Returns the plain stream.
        std::function<std::unique_ptr<Stream>(const Connection &)> established;
        // Called once. `error` is empty only if both directions ended cleanly.
        std::function<void(const Connection &, const std::string &error)> ended;
    };

    // `config` must outlive the connection. A server passes an empty `server_name`.
    Connection(Loop &loop, const Config &config, const std::string &server_name,
               std::unique_ptr<Stream> socket, Timeouts timeouts, Events events);

    // The handshake's deadline counts from `since`.
    void start(Clock::time_point since);

    // Ends at once, with `reason` as the error.
    void abort(const std::string &reason);

    const Session &session() const { return session_; }
    const Wire &wire() const { return wire_; }
    uint64_t data_received() const { return data_received_; }
    uint64_t data_sent() const { return data_sent_; }

private:
    enum class State { handshaking, relaying, failing, ended };

    template <typename Step> auto then(Step step);
    void advance();
    void shake_hands();
    void relay_from_peer();
    void relay_to_peer();
    void send();
    void receive();
    void watch_idleness();
    void fail(const std::string &reason);
    void end();

    static constexpr size_t piece_bytes = MBEDTLS_SSL_IN_CONTENT_LEN;
    using Piece = std::array<uint8_t, piece_bytes>;

    Wire wire_;
    Session session_;
    std::unique_ptr<Stream> socket_, plain_;
    Timeouts timeouts_;
    Events events_;
    Timer timer_;
    Clock::time_point last_activity_;
    State state_ = State::handshaking;

    Piece from_socket_, from_plain_, to_plain_;
    Bytes to_socket_;
    bool reading_socket_ = false, writing_socket_ = false;
    bool reading_plain_ = false, writing_plain_ = false;
    bool plain_input_ended_ = false, plain_output_ended_ = false;

    // A broken socket is reported only after all that it delivered, which may hold an alert.
    std::string receive_error_, send_error_;
    std::string error_;
    uint64_t data_received_ = 0, data_sent_ = 0;
};

} // namespace app

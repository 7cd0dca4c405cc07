#include "aketls/connection.h"

#include "common/error.h"

#include <fmt/core.h>

namespace app
{
namespace
{

// How long the peer has to read our alert and hang up. Closing a socket with unread input sends a
// reset, which can destroy the alert on its way.
constexpr std::chrono::seconds linger_time{1};

} // namespace

Connection::Connection(Loop &loop, const Config &config, const std::string &server_name,
                       std::unique_ptr<Stream> socket, Timeouts timeouts, Events events)
    : session_(config, wire_, server_name), socket_(std::move(socket)), timeouts_(timeouts),
      events_(std::move(events)), timer_(loop)
{
}

void Connection::start(Clock::time_point since)
{
    timer_.set(since + timeouts_.handshake, [this] {
        abort(fmt::format("the handshake timed out after {:g} s", in_seconds(timeouts_.handshake)));
    });
    advance();
}

void Connection::abort(const std::string &reason)
{
    if (error_.empty()) {
        error_ = reason;
    }
    end();
}

// Makes an I/O handler that keeps the connection alive, runs `step` and carries on.
template <typename Step> auto Connection::then(Step step)
{
    return [this, self = shared_from_this(), step](auto... results) {
        if (state_ == State::ended) {
            return;
        }
        last_activity_ = Clock::now();
        try {
            step(results...);
        } catch (const std::exception &error) {
            fail(error.what());
        }
        advance();
    };
}

// Starts all the I/O that is possible now.
void Connection::advance()
{
    try {
        if (state_ == State::handshaking) {
            shake_hands();
        }
        if (state_ == State::relaying) {
            relay_from_peer();
            relay_to_peer();
        }
    } catch (const std::exception &error) {
        fail(error.what());
    }
    if (state_ == State::ended) {
        return;
    }
    send();
    receive();
    if (writing_socket_) {
        return;
    }
    if (state_ == State::failing && receive_error_.empty()) {
        socket_->end_output();
    } else if (state_ == State::failing || (plain_input_ended_ && plain_output_ended_)) {
        error_ = error_.empty() ? send_error_ : error_;
        end();
    }
}

void Connection::shake_hands()
{
    if (!session_.handshake()) {
        if (!receive_error_.empty()) {
            throw Error(receive_error_ + " during the handshake");
        }
        return;
    }
    plain_ = events_.established(*this);
    state_ = State::relaying;
    timer_.cancel();
    if (timeouts_.idle != Clock::duration::zero()) {
        watch_idleness();
    }
}

void Connection::relay_from_peer()
{
    if (writing_plain_ || plain_output_ended_) {
        return;
    }
    if (const size_t count = session_.read(to_plain_.data(), to_plain_.size())) {
        data_received_ += count;
        writing_plain_ = true;
        plain_->write(to_plain_.data(), count, then([this](std::error_code error) {
                          writing_plain_ = false;
                          if (error) {
                              throw Error("cannot write the output: " + error.message());
                          }
                      }));
    } else if (session_.peer_closed()) {
        plain_output_ended_ = true;
        plain_->end_output();
    } else if (!receive_error_.empty()) {
        throw Error(receive_error_ + " without a close_notify; data may be missing");
    }
}

void Connection::relay_to_peer()
{
    if (!send_error_.empty()) {
        if (plain_output_ended_) {
            throw Error(send_error_);
        }
        return;
    }
    send();
    if (reading_plain_ || plain_input_ended_ || !wire_.outgoing.empty()) {
        return;
    }
    reading_plain_ = true;
    plain_->read(from_plain_.data(), from_plain_.size(),
                 then([this](std::error_code error, size_t count) {
                     reading_plain_ = false;
                     if (state_ != State::relaying) {
                         return;
                     }
                     if (error) {
                         throw Error("cannot read the input: " + error.message());
                     }
                     if (count > 0) {
                         session_.write(from_plain_.data(), count);
                         data_sent_ += count;
                     } else {
                         session_.close();
                         plain_input_ended_ = true;
                     }
                 }));
}

// All that the session has produced leaves in one write, and so does each flight of the handshake.
void Connection::send()
{
    if (writing_socket_ || wire_.outgoing.empty()) {
        return;
    }
    to_socket_.clear();
    to_socket_.swap(wire_.outgoing);
    writing_socket_ = true;
    // A peer that has said all it wants to say need not stay for our close_notify.
    const bool matters = !plain_input_ended_;
    socket_->write(to_socket_.data(), to_socket_.size(),
                   then([this, matters](std::error_code error) {
                       writing_socket_ = false;
                       // A flight can be eight pieces long, and data never needs that room again.
                       if (to_socket_.size() > 2 * piece_bytes) {
                           to_socket_ = Bytes();
                       }
                       if (error && matters) {
                           send_error_ = "cannot send to the peer: " + error.message();
                       }
                   }));
}

void Connection::receive()
{
    if (reading_socket_ || !receive_error_.empty()) {
        return;
    }
    // Data alone never fills the queue this far. Warning alerts that a peer provokes and does not
    // read would.
    const bool backed_up = wire_.outgoing.size() > 2 * piece_bytes;
    if (state_ != State::failing && (wire_.has_incoming() || plain_output_ended_ || backed_up)) {
        return;
    }
    reading_socket_ = true;
    socket_->read(from_socket_.data(), from_socket_.size(),
                  then([this](std::error_code error, size_t count) {
                      reading_socket_ = false;
                      if (error) {
                          receive_error_ = "the connection broke (" + error.message() + ")";
                      } else if (count == 0) {
                          receive_error_ = "the peer closed the connection";
                      } else if (state_ != State::failing) {
                          wire_.deliver(from_socket_.data(), count);
                      }
                  }));
}

// Traffic only notes the time, which is cheaper than moving the timer.
void Connection::watch_idleness()
{
    timer_.set(last_activity_ + timeouts_.idle, [this] {
        if (Clock::now() < last_activity_ + timeouts_.idle) {
            watch_idleness();
        } else {
            abort(fmt::format("the connection timed out after {:g} s idle",
                              in_seconds(timeouts_.idle)));
        }
    });
}

void Connection::fail(const std::string &reason)
{
    if (state_ == State::failing || state_ == State::ended) {
        return;
    }
    state_ = State::failing;
    error_ = reason;
    timer_.set(Clock::now() + linger_time, [this] { end(); });
}

void Connection::end()
{
    if (state_ == State::ended) {
        return;
    }
    const auto self = shared_from_this();
    state_ = State::ended;
    timer_.cancel();
    socket_->close();
    if (plain_) {
        plain_->close();
    }
    events_.ended(*this, error_);
}

} // namespace app

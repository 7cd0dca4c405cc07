#include "aketls/net/secure_link.h"

#include "common/error.h"

namespace app
{
namespace
{

thread_local Bytes shared_incoming(batch_bytes);
thread_local Bytes shared_outgoing;

// A new vector, so that an empty one holds no memory.
Bytes tail_of(const Bytes &bytes, size_t start)
{
    return {bytes.begin() + static_cast<ptrdiff_t>(start), bytes.end()};
}

} // namespace

void SecureLink::attach(std::unique_ptr<Socket> socket, const Bytes &early)
{
    socket_ = std::move(socket);
    wire_.deliver(early.data(), early.size());
}

bool SecureLink::handshake()
{
    bool is_done = session_.handshake();
    // The session writes a whole flight before it reads, so each leaves in one piece.
    while (!is_done && flush() && receive()) {
        is_done = session_.handshake();
    }
    wire_.keep();
    flush();
    if (!is_done && !receive_error_.empty()) {
        throw Error(receive_error_ + " during the handshake");
    }
    return is_done;
}

size_t SecureLink::read(uint8_t *buffer, size_t size)
{
    // Data alone never fills the queue this far. Warning alerts that a peer provokes and does not
    // read would.
    const auto is_backed_up = [this] {
        return !flush() && wire_.outgoing.size() > 2 * batch_bytes;
    };
    size_t total = 0;
    while (total < size) {
        const size_t count = session_.read(buffer + total, size - total);
        total += count;
        if (count == 0 && (session_.peer_closed() || is_backed_up() || !receive())) {
            break;
        }
    }
    wire_.keep();
    if (total == 0 && !session_.peer_closed() && !receive_error_.empty()) {
        throw Error(receive_error_ + " without a close_notify; data may be missing");
    }
    return total;
}

bool SecureLink::flush()
{
    if (!wire_.outgoing.empty()) {
        if (const size_t count = send(wire_.outgoing)) {
            wire_.outgoing = tail_of(wire_.outgoing, count);
        }
    }
    return wire_.outgoing.empty();
}

void SecureLink::write(const uint8_t *data, size_t size)
{
    shared_outgoing.clear();
    wire_.outgoing.swap(shared_outgoing);
    session_.write(data, size);
    wire_.outgoing.swap(shared_outgoing);
    wire_.outgoing = tail_of(shared_outgoing, send(shared_outgoing));
}

void SecureLink::close()
{
    session_.close();
    closed_ = true;
    flush();
}

bool SecureLink::linger()
{
    if (flush() && !hung_up_) {
        hung_up_ = true;
        socket_->end_output();
    }
    while (read_socket() > 0) {
    }
    return hung_up_ && !receive_error_.empty();
}

size_t SecureLink::read_socket()
{
    if (!receive_error_.empty()) {
        return 0;
    }
    const Transfer got = socket_->read(shared_incoming.data(), shared_incoming.size());
    if (got.error) {
        receive_error_ = "the connection broke (" + got.error.message() + ")";
    } else if (got.ended) {
        receive_error_ = "the peer closed the connection";
    }
    return got.count;
}

// The session has used all that it had. The caller ends the loan.
bool SecureLink::receive()
{
    const size_t count = read_socket();
    wire_.lend(shared_incoming.data(), count);
    return count > 0;
}

// Returns how many bytes are dealt with, which after an error is all of them.
size_t SecureLink::send(const Bytes &records)
{
    const Transfer put = socket_->write(records.data(), records.size());
    // A peer that has said all it wants to say need not stay for our close_notify.
    if (put.error && !closed_ && send_error_.empty()) {
        send_error_ = "cannot send to the peer: " + put.error.message();
    }
    return put.error ? records.size() : put.count;
}

} // namespace app

#include "aketls/net/secure_link.h"

#include "common/error.h"

#include <utility>

namespace app
{
namespace
{

thread_local Bytes shared_incoming, shared_outgoing;

} // namespace

SecureLink::Input SecureLink::receive()
{
    if (!receive_error_.empty()) {
        return {};
    }
    shared_incoming.resize(batch_bytes);
    const Transfer got = socket->read(shared_incoming.data(), shared_incoming.size());
    if (got.error) {
        receive_error_ = "the connection broke (" + got.error.message() + ")";
    } else if (got.ended) {
        receive_error_ = "the peer closed the connection";
    }
    return {shared_incoming.data(), got.count};
}

size_t SecureLink::read(uint8_t *buffer, size_t size)
{
    Wire &wire = session->wire;
    // Data alone never fills the queue this far. Warning alerts that a peer provokes and does not
    // read would.
    const auto is_backed_up = [&] { return wire.outgoing.size() > 2 * batch_bytes && !flush(); };
    size_t total = 0;
    while (total < size && !session->has_failed()) {
        size_t count = 0;
        try {
            count = session->read(buffer + total, size - total);
        } catch (const Error &error) {
            receive_error_ = error.what();
        }
        total += count;
        if (count == 0) {
            // One batch at a time, so that `buffer` has room for all of it.
            const bool wants_more = total == 0 && !session->peer_closed() && !is_backed_up();
            const Input input = wants_more ? receive() : Input{};
            if (input.size == 0) {
                break;
            }
            wire.lend(input.data, input.size);
        }
    }
    wire.keep();
    return total;
}

bool SecureLink::flush()
{
    Bytes &outgoing = session->wire.outgoing;
    if (!outgoing.empty()) {
        drop_front(outgoing, send(outgoing));
    }
    return outgoing.empty();
}

bool SecureLink::has_room()
{
    return (session->wire.outgoing.size() <= short_flight_bytes && socket->may_write()) || flush();
}

void SecureLink::write(const uint8_t *data, size_t size)
{
    Bytes &outgoing = session->wire.outgoing;
    shared_outgoing.assign(outgoing.begin(), outgoing.end());
    outgoing.swap(shared_outgoing);
    session->write(data, size);
    outgoing.swap(shared_outgoing);
    const auto sent = static_cast<ptrdiff_t>(send(shared_outgoing));
    outgoing = Bytes(shared_outgoing.begin() + sent, shared_outgoing.end());
}

void SecureLink::close()
{
    session->close();
    flush();
}

void SecureLink::hang_up()
{
    if (flush() && !std::exchange(has_hung_up_, true)) {
        socket->end_output();
    }
}

bool SecureLink::linger()
{
    hang_up();
    Transfer got;
    do {
        shared_incoming.resize(batch_bytes);
        got = socket->read(shared_incoming.data(), shared_incoming.size());
    } while (got.count > 0);
    return has_hung_up_ && (got.ended || got.error);
}

// Returns how many bytes are dealt with, which after an error is all of them. The socket keeps the
// error.
size_t SecureLink::send(const Bytes &records)
{
    const Transfer put = socket->write(records.data(), records.size());
    return put.error ? records.size() : put.count;
}

} // namespace app

#include "aketls/net/relay.h"

namespace app
{
namespace
{

// A batch of records can complete one that the batch before it began.
constexpr size_t plaintext_bytes = batch_bytes + MBEDTLS_SSL_IN_CONTENT_LEN;

uint8_t *shared_plaintext()
{
    thread_local SecretBytes buffer(plaintext_bytes);
    return buffer.data();
}

} // namespace

Relay::Relay(SecureLink &link, std::unique_ptr<Stream> plain, Bytes preface, Traffic &traffic)
    : link_(link), plain_(std::move(plain)), backlog_(std::move(preface)), traffic_(traffic)
{
}

bool Relay::advance(bool may_read)
{
    for (bool moved = true; moved;) {
        notice_breakage();
        moved = from_peer(may_read);
        moved = to_peer(may_read) || moved;
    }
    const bool is_flushed = link_.flush();
    notice_breakage();
    if (!error_.empty()) {
        // A reset that follows TCP's own end tells the peer's relay that our data is whole.
        if (plain_input_ == Flow::ended) {
            link_.hang_up();
        }
        return false;
    }
    if (plain_input_ != Flow::ended || link_input_ != Flow::ended || !is_flushed) {
        return false;
    }
    plain_->finish();
    link_.socket->finish();
    return true;
}

bool Relay::is_spent()
{
    const bool has_plain_all = is_plain_broken_ || (link_input_ != Flow::open && backlog_.empty() &&
                                                    plain_->undelivered() == 0);
    const bool has_link_all = is_link_broken_ || (plain_input_ != Flow::open && link_.flush() &&
                                                  link_.socket->undelivered() == 0);
    return has_plain_all && has_link_all;
}

bool Relay::is_whole() const
{
    const Flow flow = is_plain_broken_ ? plain_input_ : link_input_;
    const Stream &broken = is_plain_broken_ ? *plain_ : *link_.socket;
    return flow == Flow::ended || (flow == Flow::open && broken.broke_after_input());
}

uint64_t Relay::progress() const
{
    const Wire &wire = link_.session->wire;
    return is_plain_broken_ ? wire.bytes_sent() - wire.outgoing.size() - link_.socket->undelivered()
                            : traffic_.received - backlog_.size() - plain_->undelivered();
}

bool Relay::is_link_closed()
{
    return plain_input_ == Flow::ended && link_input_ == Flow::ended && link_.flush();
}

// A side that breaks once it has been given the end of its data has missed nothing that we know of.
// If its own data is cut short, reading it says so.
void Relay::notice_breakage()
{
    if (const std::error_code error = is_plain_broken_ ? std::error_code() : plain_->breakage()) {
        if (link_input_ != Flow::ended ||
            (plain_input_ == Flow::open && !plain_->broke_after_input())) {
            break_side(is_plain_broken_, "the plaintext side broke (" + error.message() + ")");
        }
    }
    Socket &socket = *link_.socket;
    if (const std::error_code error = is_link_broken_ ? std::error_code() : socket.breakage()) {
        if (link_input_ == Flow::open && !socket.broke_after_input()) {
            break_side(is_link_broken_, "the connection broke (" + error.message() +
                                            ") without a close_notify; data may be missing");
        } else if (plain_input_ != Flow::ended) {
            break_side(is_link_broken_, "cannot send to the peer: " + error.message());
        }
    }
}

// This and to_peer() return whether anything moved. Data for a broken side is dropped only while
// its own is whole, since then a sender that is stuck in a write must be freed to read it.
bool Relay::from_peer(bool may_read)
{
    if (is_plain_broken_) {
        backlog_ = Bytes();
    } else if (!backlog_.empty()) {
        const size_t count = write_plain(backlog_.data(), backlog_.size());
        drop_front(backlog_, count);
        return count > 0 || is_plain_broken_;
    }
    if (link_input_ != Flow::open || !may_read || (is_plain_broken_ && !is_whole())) {
        return false;
    }
    uint8_t *const buffer = shared_plaintext();
    if (const size_t count = link_.read(buffer, plaintext_bytes)) {
        if (!is_plain_broken_) {
            traffic_.received += count;
            backlog_.assign(buffer + write_plain(buffer, count), buffer + count);
        }
        return true;
    }
    if (link_.session->peer_closed()) {
        link_input_ = Flow::ended;
        plain_->end_output();
    } else if (!link_.receive_error().empty()) {
        link_input_ = Flow::cut;
        const bool is_alert = link_.session->has_failed();
        break_side(is_link_broken_,
                   link_.receive_error() +
                       (is_alert ? "" : " without a close_notify; data may be missing"));
    }
    return link_input_ != Flow::open;
}

bool Relay::to_peer(bool may_read)
{
    if (plain_input_ != Flow::open || !may_read ||
        (is_link_broken_ ? !is_whole() : link_.session->has_failed() || !link_.has_room())) {
        return false;
    }
    if (!is_link_broken_ && link_.socket->breakage()) {
        return true; // a flush has just failed, which must be noticed before the input can end
    }
    uint8_t *const buffer = shared_plaintext();
    const Transfer got = plain_->read(buffer, batch_records * link_.session->record_bytes());
    if (got.error) {
        plain_input_ = Flow::cut;
        break_side(is_plain_broken_, "cannot read the input: " + got.error.message());
    } else if (got.ended) {
        plain_input_ = Flow::ended;
    }
    if (!is_link_broken_ && got.ended) {
        // With both inputs ended, the socket is closed or hung up as soon as all is flushed.
        if (link_input_ == Flow::ended) {
            link_.socket->expect_end();
        }
        link_.close();
    } else if (!is_link_broken_ && got.count > 0) {
        traffic_.sent += got.count;
        link_.write(buffer, got.count);
    }
    return plain_input_ != Flow::open || got.count > 0;
}

size_t Relay::write_plain(const uint8_t *data, size_t size)
{
    const Transfer put = plain_->write(data, size);
    if (put.error) {
        output_error_ = put.error;
        break_side(is_plain_broken_, "cannot write the output: " + put.error.message());
    }
    return put.count;
}

void Relay::break_side(bool &is_broken, std::string error)
{
    is_broken = true;
    if (error_.empty()) {
        error_ = std::move(error);
    }
}

} // namespace app

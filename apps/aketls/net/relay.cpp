#include "aketls/net/relay.h"

#include "common/error.h"

namespace app
{
namespace
{

// A batch of records can complete one that the batch before it began.
thread_local SecretBytes shared_plaintext(batch_bytes + MBEDTLS_SSL_IN_CONTENT_LEN);

} // namespace

Relay::Relay(SecureLink &link, std::unique_ptr<Stream> plain, Bytes preface, Traffic &traffic)
    : link_(link), plain_(std::move(plain)), backlog_(std::move(preface)), traffic_(traffic)
{
}

bool Relay::advance()
{
    for (bool moved = true; moved;) {
        moved = from_peer();
        moved = to_peer() || moved;
    }
    if (output_ended_ && !link_.send_error().empty()) {
        throw Error(link_.send_error());
    }
    if (!input_ended_ || !output_ended_ || !link_.flush()) {
        return false;
    }
    plain_->finish();
    return true;
}

// This and to_peer() return whether anything moved.
bool Relay::from_peer()
{
    if (output_ended_) {
        return false;
    }
    if (!backlog_.empty()) {
        const size_t count = write_plain(backlog_.data(), backlog_.size());
        if (count > 0) {
            backlog_ = Bytes(backlog_.begin() + static_cast<ptrdiff_t>(count), backlog_.end());
        }
        return count > 0;
    }
    uint8_t *const buffer = shared_plaintext.data();
    if (const size_t count = link_.read(buffer, shared_plaintext.size())) {
        traffic_.received += count;
        backlog_.assign(buffer + write_plain(buffer, count), buffer + count);
        return true;
    }
    output_ended_ = link_.session().peer_closed();
    if (output_ended_) {
        plain_->end_output();
    }
    return output_ended_;
}

bool Relay::to_peer()
{
    if (!link_.flush() || input_ended_ || !link_.send_error().empty()) {
        return false;
    }
    const Transfer got = plain_->read(shared_plaintext.data(), batch_bytes);
    if (got.error) {
        throw Error("cannot read the input: " + got.error.message());
    }
    if (got.ended) {
        input_ended_ = true;
        link_.close();
    } else if (got.count > 0) {
        traffic_.sent += got.count;
        link_.write(shared_plaintext.data(), got.count);
    }
    return got.ended || got.count > 0;
}

size_t Relay::write_plain(const uint8_t *data, size_t size)
{
    const Transfer put = plain_->write(data, size);
    if (put.error) {
        throw Error("cannot write the output: " + put.error.message());
    }
    return put.count;
}

} // namespace app

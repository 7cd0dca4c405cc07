#include "aketls/tls/wire.h"

#include <mbedtls/ssl.h>

#include <algorithm>

namespace app
{

void drop_front(Bytes &bytes, size_t count)
{
    if (count == bytes.size()) {
        bytes = Bytes();
    } else {
        bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(count));
    }
}

void Wire::deliver(const uint8_t *data, size_t size)
{
    if (is_lent_) {
        kept_.assign(unread_, unread_ + unread_size_);
    } else {
        kept_.erase(kept_.begin(), kept_.end() - static_cast<ptrdiff_t>(unread_size_));
    }
    kept_.insert(kept_.end(), data, data + size);
    unread_ = kept_.data();
    unread_size_ = kept_.size();
    is_lent_ = false;
}

void Wire::lend(const uint8_t *data, size_t size)
{
    if (unread_size_ > 0) {
        deliver(data, size);
        return;
    }
    unread_ = data;
    unread_size_ = size;
    is_lent_ = true;
}

void Wire::keep()
{
    if (unread_size_ == 0) {
        kept_ = Bytes();
    } else if (is_lent_) {
        deliver(nullptr, 0);
    }
}

int Wire::send(void *wire, const unsigned char *data, size_t size) noexcept
{
    Wire &self = *static_cast<Wire *>(wire);
    try {
        // A flight ends in short records, which should not move all that came before them.
        if (self.outgoing.capacity() < self.outgoing.size() + size) {
            self.outgoing.reserve(2 * self.outgoing.size() + size + short_flight_bytes);
        }
        self.outgoing.insert(self.outgoing.end(), data, data + size);
    } catch (const std::exception &) {
        return MBEDTLS_ERR_SSL_ALLOC_FAILED;
    }
    self.bytes_sent_ += size;
    return static_cast<int>(size);
}

int Wire::receive(void *wire, unsigned char *buffer, size_t size) noexcept
{
    Wire &self = *static_cast<Wire *>(wire);
    if (self.unread_size_ == 0) {
        return MBEDTLS_ERR_SSL_WANT_READ;
    }
    const size_t count = std::min(size, self.unread_size_);
    std::copy_n(self.unread_, count, buffer);
    self.unread_ += count;
    self.unread_size_ -= count;
    self.bytes_received_ += count;
    return static_cast<int>(count);
}

} // namespace app

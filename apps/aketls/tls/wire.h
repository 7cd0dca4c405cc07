#pragma once

#include "common/handles.h"

namespace app
{

// As much as ChangeCipherSpec, Finished and an alert can take.
constexpr size_t short_flight_bytes = 256;

// Removes bytes that have been sent. It allocates nothing, and frees a buffer that it empties.
void drop_front(Bytes &bytes, size_t count);

// The records on their way to and from a session.
class Wire
{
public:
    // The session appends to this, and the transport takes it away.
    Bytes outgoing;

    // Adds a copy of incoming bytes.
    void deliver(const uint8_t *data, size_t size);

    // Adds them without a copy. They must last until keep(), which copies those still unread,
    // or frees the memory if there are none.
    void lend(const uint8_t *data, size_t size);
    void keep();

    // Counted as the session writes and reads them.
    uint64_t bytes_sent() const { return bytes_sent_; }
    uint64_t bytes_received() const { return bytes_received_; }

private:
    friend class Session;
    static int send(void *wire, const unsigned char *data, size_t size) noexcept;
    static int receive(void *wire, unsigned char *buffer, size_t size) noexcept;

    Bytes kept_;
    const uint8_t *unread_ = nullptr; // within `kept_`, unless `is_lent_`
    size_t unread_size_ = 0;
    bool is_lent_ = false;
    uint64_t bytes_sent_ = 0, bytes_received_ = 0;
};

} // namespace app

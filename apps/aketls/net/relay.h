#pragma once

#include "aketls/net/secure_link.h"

namespace app
{

// Bytes of application data.
struct Traffic {
    uint64_t received = 0, sent = 0;
};

// Moves data both ways between an established link and a plain stream.
//
// Nothing is read from one side until the other has taken the last batch, so memory is bounded.
// The directions end separately: the end of the plain input becomes a close_notify, and only the
// peer's close_notify ends the plain output.
class Relay
{
public:
    // `preface` goes to the plain stream ahead of the peer's data. `traffic` is kept up to date.
    Relay(SecureLink &link, std::unique_ptr<Stream> plain, Bytes preface, Traffic &traffic);

    // Moves all that it can. Returns whether both directions have ended cleanly, or throws Error.
    bool advance();

private:
    bool from_peer();
    bool to_peer();
    size_t write_plain(const uint8_t *data, size_t size);

    SecureLink &link_;
    std::unique_ptr<Stream> plain_;
    Bytes backlog_; // for the plain stream
    Traffic &traffic_;
    bool input_ended_ = false, output_ended_ = false;
};

} // namespace app

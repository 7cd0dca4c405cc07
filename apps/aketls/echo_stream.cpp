#include "aketls/echo_stream.h"

#include <algorithm>
#include <utility>

namespace app
{
namespace
{

class EchoStream final : public Stream
{
public:
    explicit EchoStream(Loop &loop) : loop_(loop) {}

    void read(uint8_t *buffer, size_t size, ReadHandler done) override
    {
        buffer_ = buffer;
        room_ = size;
        reader_ = std::move(done);
        transfer();
    }

    void write(const uint8_t *data, size_t size, WriteHandler done) override
    {
        data_ = data;
        left_ = size;
        writer_ = std::move(done);
        transfer();
    }

    void end_output() override
    {
        ended_ = true;
        transfer();
    }

    void close() override
    {
        reader_ = nullptr;
        writer_ = nullptr;
    }

private:
    void transfer()
    {
        if (reader_ && (left_ > 0 || ended_)) {
            const size_t count = std::min(room_, left_);
            std::copy_n(data_, count, buffer_);
            data_ += count;
            left_ -= count;
            loop_.post([done = std::exchange(reader_, nullptr), count] { done({}, count); });
        }
        if (writer_ && left_ == 0) {
            loop_.post([done = std::exchange(writer_, nullptr)] { done({}); });
        }
    }

    Loop &loop_;
    ReadHandler reader_;
    uint8_t *buffer_ = nullptr;
    size_t room_ = 0;
    WriteHandler writer_;
    const uint8_t *data_ = nullptr;
    size_t left_ = 0;
    bool ended_ = false;
};

} // namespace

std::unique_ptr<Stream> make_echo_stream(Loop &loop)
{
    return std::make_unique<EchoStream>(loop);
}

} // namespace app

#include "aketls/net/echo_stream.h"

#include <algorithm>
#include <vector>

namespace app
{
namespace
{

class EchoStream final : public Stream
{
public:
    Transfer read(uint8_t *buffer, size_t size) override
    {
        const size_t count = std::min(size, held_.size());
        std::copy_n(held_.begin(), count, buffer);
        held_ = std::vector<uint8_t>(held_.begin() + static_cast<ptrdiff_t>(count), held_.end());
        return {count, count == 0 && ended_, {}};
    }

    Transfer write(const uint8_t *data, size_t size) override
    {
        if (!held_.empty()) {
            return {};
        }
        held_.assign(data, data + size);
        return {size, false, {}};
    }

    void end_output() override { ended_ = true; }

private:
    std::vector<uint8_t> held_;
    bool ended_ = false;
};

} // namespace

std::unique_ptr<Stream> make_echo_stream()
{
    return std::make_unique<EchoStream>();
}

} // namespace app

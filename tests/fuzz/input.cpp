#include "input.h"

#include <algorithm>

#include "mbedtls/base64.h"
#include "support/pair.h"

namespace fuzz
{
namespace
{

using namespace tls_test;

// Just past the piece in which the programs read a file.
constexpr size_t max_expansion = size_t{270} << 10;
constexpr size_t max_depth = 16;

Bytes wrapped(const Bytes &content, unsigned char how)
{
    if (how == 'b') {
        Bytes text(content.size() / 3 * 4 + 5);
        size_t len = 0;
        check(
            mbedtls_base64_encode(text.data(), text.size(), &len, content.data(), content.size()));
        text.resize(len);
        return text;
    }
    if (how != 'd') {
        return prefixed(how % 4, content);
    }
    const size_t width = content.size() < 0x100 ? 1 : content.size() < 0x10000 ? 2 : 3;
    const Bytes form(content.size() < 0x80 ? 0 : 1, 0x80 | width);
    return form + prefixed(width, content);
}

class Expander
{
public:
    Expander(const Bytes &input, const Pieces &pieces) : input_(input), pieces_(pieces) {}

    // Up to the `$)` that ends this level, or to the end of the input.
    Bytes read_level(size_t depth)
    {
        Bytes out;
        while (position_ < input_.size() && produced_ < max_expansion) {
            const unsigned char byte = next();
            if (byte != '$') {
                out.push_back(byte);
                continue;
            }
            const unsigned char code = next();
            if (code == ')' && depth > 0) {
                break;
            }
            if (code == '(' && depth < max_depth) {
                const unsigned char how = next();
                out = std::move(out) + wrapped(read_level(depth + 1), how);
            } else {
                apply(out, code);
            }
        }
        return out;
    }

private:
    unsigned char next() { return position_ < input_.size() ? input_[position_++] : 0; }

    size_t next_number()
    {
        const size_t high = next();
        return high << 8 | next();
    }

    void apply(Bytes &out, unsigned char code)
    {
        const size_t before = out.size();
        if (code == '*') {
            const size_t count = next_number();
            out.insert(out.end(), count, next());
        } else if (code == '^') {
            const size_t distance = next_number();
            const unsigned char bits = next();
            if (!out.empty()) {
                out.rbegin()[static_cast<ptrdiff_t>(distance % out.size())] ^= bits;
            }
        } else if (code == '-') {
            out.resize(out.size() - std::min(out.size(), next_number()));
        } else if (code == '>' && pieces_.count('m') != 0) {
            const Bytes &piece = pieces_.at('m');
            const unsigned char *start = piece.data() + taken_;
            taken_ = std::min(piece.size(), taken_ + next_number());
            out.insert(out.end(), start, piece.data() + taken_);
        } else if (const auto piece = pieces_.find(code); piece != pieces_.end()) {
            out.insert(out.end(), piece->second.begin(), piece->second.end());
        } else {
            out.push_back(code);
        }
        produced_ += std::max(before, out.size()) - before;
    }

    const Bytes &input_;
    const Pieces &pieces_;
    size_t position_ = 0, produced_ = 0, taken_ = 0;
};

} // namespace

Bytes expand(const Bytes &input, const Pieces &pieces)
{
    const Bytes expanded = Expander(input, pieces).read_level(0);
    // A copy has no spare capacity, so AddressSanitizer sees a read past its end.
    return {expanded.begin(), expanded.end()};
}

size_t take_choice(Bytes &input, size_t count)
{
    if (input.empty()) {
        return 0;
    }
    const unsigned char digit = input.front() - '0';
    input.erase(input.begin());
    return digit % count;
}

} // namespace fuzz

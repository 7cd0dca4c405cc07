#include "lab/text_file.h"

#include "common/error.h"

namespace app
{
namespace
{

constexpr size_t piece_bytes = 1 << 16; // even, so that no UTF-16 unit is split

bool remove_prefix(std::string &text, std::string_view prefix)
{
    const bool found = text.compare(0, prefix.size(), prefix) == 0;
    text.erase(0, found ? prefix.size() : 0);
    return found;
}

} // namespace

TextFile::TextFile(const std::string &path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), std::fclose)
{
    if (!file_) {
        throw_errno(name_);
    }
}

void TextFile::detect_encoding(std::string &start)
{
    // Without a mark, UTF-16 shows by the zero half of its first character.
    const bool long_enough = start.size() >= 2;
    if (remove_prefix(start, "\xff\xfe")) {
        encoding_ = Encoding::utf16_little;
    } else if (remove_prefix(start, "\xfe\xff")) {
        encoding_ = Encoding::utf16_big;
    } else if (long_enough && (start[0] == 0) != (start[1] == 0)) {
        encoding_ = start[0] == 0 ? Encoding::utf16_big : Encoding::utf16_little;
    } else {
        remove_prefix(start, "\xef\xbb\xbf");
        encoding_ = Encoding::utf8;
    }
}

// Surrogates are converted one by one: they can only be in a comment or in a refused value.
std::string TextFile::from_utf16(const std::string &bytes) const
{
    if (bytes.size() % 2 != 0) {
        throw Error(name_ + ": ends in the middle of a UTF-16 character");
    }
    const size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
    std::string text;
    for (size_t i = 0; i < bytes.size(); i += 2) {
        const unsigned unit = static_cast<unsigned char>(bytes[i + high]) << 8 |
                              static_cast<unsigned char>(bytes[i + 1 - high]);
        const auto tail = [unit](int shift) {
            return static_cast<char>(0x80 | (unit >> shift & 0x3f));
        };
        if (unit < 0x80) {
            text += static_cast<char>(unit);
        } else if (unit < 0x800) {
            text += {static_cast<char>(0xc0 | unit >> 6), tail(0)};
        } else {
            text += {static_cast<char>(0xe0 | unit >> 12), tail(6), tail(0)};
        }
    }
    return text;
}

std::string TextFile::read()
{
    std::string bytes(piece_bytes, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file_.get()));
    if (std::ferror(file_.get()) != 0) {
        throw_errno(name_);
    }
    if (encoding_ == Encoding::unknown) {
        detect_encoding(bytes);
    }
    if (encoding_ != Encoding::utf8) {
        bytes = from_utf16(bytes);
    }
    // Only a last piece, one LF long, can come out empty.
    std::string text;
    for (const char c : bytes) {
        if (c != '\n' || !after_cr_) {
            text += c == '\r' ? '\n' : c;
        }
        after_cr_ = c == '\r';
    }
    return text;
}

} // namespace app

// Streams a text file as UTF-8 with \n line endings, however it was saved.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace app
{

// Reads UTF-8 and UTF-16, with or without a byte-order mark, and LF, CRLF or CR.
class TextFile
{
public:
    // "-" is standard input.
    explicit TextFile(const std::string &path);

    const std::string &name() const { return name_; }
    // The next piece of the text, or nothing at its end.
    std::string read();

private:
    enum class Encoding { unknown, utf8, utf16_little, utf16_big };

    void detect_encoding(std::string &start);
    std::string from_utf16(const std::string &bytes) const;

    std::string name_;
    std::unique_ptr<FILE, int (*)(FILE *)> file_;
    Encoding encoding_ = Encoding::unknown;
    bool after_cr_ = false;
};

} // namespace app

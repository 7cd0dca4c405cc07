#include "common/text.h"

#include "common/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>

namespace app
{

std::string escape(std::string_view text)
{
    std::string out;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < ' ' || byte > '~') {
            out += fmt::format("\\x{:02x}", byte);
        } else if (c == '"' || c == '\\') {
            out += {'\\', c};
        } else {
            out += c;
        }
    }
    return out;
}

std::string quote(std::string_view text)
{
    return '"' + escape(text) + '"';
}

std::string join(const std::vector<std::string> &parts, std::string_view separator)
{
    std::string out;
    for (size_t i = 0; i < parts.size(); i++) {
        if (i > 0) {
            out += separator;
        }
        out += parts[i];
    }
    return out;
}

void log_line(std::string line)
{
    line += '\n';
    (void)std::fwrite(line.data(), 1, line.size(), stderr);
}

bool print_unless_closed(std::string_view text)
{
    const bool written =
        std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    if (!written && errno != EPIPE) {
        throw_errno("standard output");
    }
    return written;
}

void print(std::string_view text)
{
    if (!print_unless_closed(text)) {
        throw_errno("standard output");
    }
}

} // namespace app

#include "common/text.h"

#include "common/error.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>

namespace app
{
namespace
{

bool logs_json = false;

std::string escape_with(std::string_view text, const char *prefix)
{
    std::string out;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < ' ' || byte > '~') {
            out += fmt::format("{}{:02x}", prefix, byte);
        } else if (c == '"' || c == '\\') {
            out += {'\\', c};
        } else {
            out += c;
        }
    }
    return out;
}

void write_line(std::string &line)
{
    line += '\n';
    (void)std::fwrite(line.data(), 1, line.size(), stderr);
}

// A peer's bytes need not be UTF-8, so each stands for the code point of its own value.
std::string json_string(std::string_view text)
{
    return '"' + escape_with(text, "\\u00") + '"';
}

std::string utc_now()
{
    timespec now{};
    tm parts{};
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);
    std::array<char, 32> text{};
    (void)std::strftime(text.data(), text.size(), "%FT%T", &parts);
    return fmt::format("{}.{:03}Z", text.data(), now.tv_nsec / 1000000);
}

} // namespace

std::string escape(std::string_view text)
{
    return escape_with(text, "\\x");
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
    if (logs_json) {
        LogRecord("message").text("message", line).write();
    } else {
        write_line(line);
    }
}

void set_log_format(LogFormat format)
{
    logs_json = format == LogFormat::json;
}

LogRecord::LogRecord(std::string_view event)
    : line_(logs_json ? fmt::format(R"({{"time":"{}","event":"{}")", utc_now(), event)
                      : std::string(event))
{
}

LogRecord &LogRecord::word(const char *key, std::string_view value)
{
    return logs_json ? text(key, value) : add(key, value);
}

LogRecord &LogRecord::text(const char *key, std::string_view value)
{
    return add(key, logs_json ? json_string(value) : quote(value));
}

LogRecord &LogRecord::number(const char *key, uint64_t value)
{
    return add(key, std::to_string(value));
}

LogRecord &LogRecord::seconds(const char *key, double value)
{
    return add(key, fmt::format("{:.3f}", value));
}

LogRecord &LogRecord::flag(const char *key, bool value)
{
    return add(key, logs_json ? (value ? "true" : "false") : (value ? "yes" : "no"));
}

void LogRecord::write()
{
    line_ += logs_json ? "}" : "";
    write_line(line_);
}

LogRecord &LogRecord::add(const char *key, std::string_view value)
{
    line_.append(logs_json ? ",\"" : " ").append(key).append(logs_json ? "\":" : "=").append(value);
    return *this;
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

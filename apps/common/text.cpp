#include "common/text.h"

#include "common/error.h"
#include "common/log_queue.h"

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

// A line holds at most one message and one name, and so stays under 4,096 bytes.
constexpr size_t max_message_bytes = 2560, max_name_bytes = 1024;
constexpr size_t usual_line_bytes = 384;
constexpr std::string_view cut_mark = "...";

// Appends `text` as escape() describes it, with `prefix` for \x. Stops after about `limit` bytes.
void append_escaped(std::string &out, std::string_view text, const char *prefix, size_t limit)
{
    const size_t start = out.size();
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (out.size() - start >= limit) {
            out += cut_mark;
            return;
        }
        if (byte < ' ' || byte > '~') {
            out += fmt::format("{}{:02x}", prefix, byte);
        } else if (c == '"' || c == '\\') {
            out += {'\\', c};
        } else {
            out += c;
        }
    }
}

// Leaves UTF-8 readable, but for its own controls, U+0080 to U+009F.
std::string without_controls(std::string_view text)
{
    std::string out;
    unsigned char previous = 0;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (out.size() >= max_message_bytes) {
            return out.append(cut_mark);
        }
        if (previous == 0xC2 && byte >= 0x80 && byte < 0xA0) {
            out.pop_back();
            out += fmt::format("\\xc2\\x{:02x}", byte);
        } else if (byte < ' ' || byte == 0x7F) {
            out += fmt::format("\\x{:02x}", byte);
        } else {
            out += c;
        }
        previous = byte;
    }
    return out;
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
    std::string out;
    append_escaped(out, text, "\\x", SIZE_MAX);
    return out;
}

std::string quote(std::string_view text)
{
    return '"' + escape(text) + '"';
}

std::string json_quote(std::string_view text)
{
    std::string out = "\"";
    append_escaped(out, text, "\\u00", SIZE_MAX);
    return out + '"';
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

void log_line(std::string_view line)
{
    if (logs_json) {
        LogRecord("message").message("message", line).write();
    } else {
        write_log(without_controls(line) + '\n');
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
    line_.reserve(usual_line_bytes);
}

LogRecord &LogRecord::word(const char *key, std::string_view value)
{
    return logs_json ? text(key, value) : add(key, value);
}

LogRecord &LogRecord::text(const char *key, std::string_view value)
{
    return add_quoted(key, value, max_name_bytes);
}

LogRecord &LogRecord::message(const char *key, std::string_view value)
{
    return add_quoted(key, value, max_message_bytes);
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
    write_log(line_.append(logs_json ? "}\n" : "\n"));
}

// A peer's bytes need not be UTF-8, so in JSON each stands for the code point of its own value.
LogRecord &LogRecord::add_quoted(const char *key, std::string_view value, size_t limit)
{
    add(key, "\"");
    append_escaped(line_, value, logs_json ? "\\u00" : "\\x", limit);
    line_ += '"';
    return *this;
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

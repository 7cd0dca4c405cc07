// Text for people and for logs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace app
{

// `text` in printable ASCII: other bytes become \xNN, and `"` and `\` gain a backslash.
std::string escape(std::string_view text);

// escape(text) in double quotes: one field, whatever a peer put in it.
std::string quote(std::string_view text);

std::string join(const std::vector<std::string> &parts, std::string_view separator);

// Writes a line to stderr in one piece. A log that cannot be written stops nothing.
void log_line(std::string line);

// Writes a result to stdout, or throws.
void print(std::string_view text);

// Like print, but returns false if stdout is a pipe whose reader has gone.
bool print_unless_closed(std::string_view text);

} // namespace app

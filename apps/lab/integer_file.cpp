#include "lab/integer_file.h"

#include "common/error.h"
#include "common/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace app
{
namespace
{

using std::string_view;

constexpr size_t max_value_length = 100;
constexpr size_t max_shown_length = 40;

class Cursor
{
public:
    explicit Cursor(string_view text) : rest_(text) {}

    bool done() const { return rest_.empty(); }

    bool skip(string_view prefix)
    {
        const bool found = rest_.substr(0, prefix.size()) == prefix;
        rest_.remove_prefix(found ? prefix.size() : 0);
        return found;
    }

    // Skips a sign, and returns whether it is a minus, typeset or not.
    bool sign() { return !skip("+") && (skip("-") || skip("\u2212")); }

    string_view digits()
    {
        const string_view run = rest_.substr(0, rest_.find_first_not_of("0123456789"));
        rest_.remove_prefix(run.size());
        return run;
    }

private:
    string_view rest_;
};

// As in 12,345,678, or India's 1,23,45,678.
bool could_be_grouped(string_view text, string_view separator)
{
    Cursor in(text);
    in.sign();
    string_view group = in.digits();
    if (group.empty() || group.size() > 3 || group[0] == '0' || !in.skip(separator)) {
        return false;
    }
    do {
        group = in.digits();
    } while ((group.size() == 3 || (group.size() == 2 && separator == ",")) && in.skip(separator));
    if (separator != "." && (in.skip(".") || in.skip(","))) {
        in.digits();
    }
    return group.size() == 3 && in.done();
}

// As in 1,5 or 1,50E+01.
bool could_have_decimal_comma(string_view text)
{
    Cursor in(text);
    in.sign();
    in.digits();
    return in.skip(",") && !in.digits().empty() && (in.done() || in.skip("e") || in.skip("E"));
}

// Reads a decimal number exactly, never through a double. Returns what is wrong with it, or null.
const char *parse_integer(int64_t &value, string_view text)
{
    const auto convert = [&value](string_view digits) {
        const char *end = digits.data() + digits.size();
        const auto [stop, error] = std::from_chars(digits.data(), end, value);
        return error == std::errc() && stop == end;
    };
    if (convert(text)) {
        return nullptr;
    }
    if (could_be_grouped(text, ".")) {
        return "is ambiguous, since a point may mark decimals or thousands; write plain integers";
    }

    Cursor in(text);
    const bool negative = in.sign();
    std::string digits(in.digits());
    auto whole = static_cast<long>(digits.size()); // how many digits precede the point
    digits += in.skip(".") ? in.digits() : "";
    bool well_formed = !digits.empty();
    if (in.skip("e") || in.skip("E")) {
        const long direction = in.sign() ? -1 : 1;
        const string_view exponent = in.digits();
        well_formed = well_formed && !exponent.empty() && exponent.size() <= 3;
        whole += well_formed ? direction * std::stol(std::string(exponent)) : 0;
    }
    if (!well_formed || !in.done()) {
        return "is not a number; start a heading or a comment with #";
    }

    const auto length = static_cast<size_t>(std::max(whole, 0L));
    if (digits.find_first_not_of('0', length) != std::string::npos) {
        return "is not an integer";
    }
    digits.resize(length, '0');
    return convert((negative ? "-0" : "0") + digits) ? nullptr : "does not fit in 64 bits";
}

// Splits lines into words at blanks and semicolons, and words into values at commas.
//
// "1,234" and "1 234" may each be one number or two. They count as two only in a table: where the
// last word or line that could not be one number had as many values.
class Parser
{
public:
    explicit Parser(std::string name) : name_(std::move(name)) {}

    std::vector<int64_t> parse(string_view piece)
    {
        for (const char c : piece) {
            add(c);
        }
        return std::exchange(values_, {});
    }

private:
    void add(char c)
    {
        in_comment_ = in_comment_ || c == '#';
        if (c == '\n') {
            end_word();
            end_line();
        } else if (!in_comment_) {
            if (line_.size() < max_value_length && !(line_.empty() && (c == ' ' || c == '\t'))) {
                line_ += c;
            }
            if (c == ' ' || c == '\t' || c == ';') {
                end_word();
            } else {
                add_to_word(c);
            }
        }
    }

    void add_to_word(char c)
    {
        if (word_.size() <= max_value_length) {
            word_ += c;
        }
        if (c == ',') {
            end_value();
        } else if (value_.size() < max_value_length) {
            value_ += c;
        } else {
            refuse(value_, "is too long for a number");
        }
    }

    void end_value()
    {
        string_view text = value_;
        if (text.size() >= 2 && text.front() == '"' && text.back() == '"') {
            text = text.substr(1, text.size() - 2);
        }
        if (!text.empty()) {
            if (const char *problem = parse_integer(values_.emplace_back(), text)) {
                refuse(value_, problem);
            }
            word_values_++;
            line_values_++;
        }
        value_.clear();
    }

    void end_word()
    {
        end_value();
        word_.erase(word_.find_last_not_of(',') + 1);
        if (word_.find(',') != std::string::npos) {
            if (!could_be_grouped(word_, ",") && !could_have_decimal_comma(word_)) {
                comma_columns_ = word_values_;
            } else if (word_values_ != comma_columns_) {
                refuse(word_, "is ambiguous, since it may be one number or several; write plain "
                              "integers, one to a line or with a space after each comma");
            }
        }
        word_.clear();
        word_values_ = 0;
    }

    void end_line()
    {
        line_.erase(line_.find_last_not_of(" \t,;") + 1);
        if (line_values_ > 1 && could_be_grouped(line_, " ")) {
            if (line_values_ != columns_) {
                refuse(line_, "is ambiguous, since it may be one number or several; write plain "
                              "integers, one to a line or with tabs between them");
            }
        } else if (line_values_ > 0) {
            columns_ = line_values_;
        }
        line_.clear();
        line_values_ = 0;
        in_comment_ = false;
        line_number_++;
    }

    [[noreturn]] void refuse(string_view text, const char *problem) const
    {
        throw Error(fmt::format("{}: line {}: {}{} {}", name_, line_number_,
                                quote(text.substr(0, max_shown_length)),
                                text.size() > max_shown_length ? "..." : "", problem));
    }

    std::string name_;
    std::vector<int64_t> values_;
    // Of a word and a line, only the start is kept: a longer one is not a single number.
    std::string value_, word_, line_;
    uint64_t word_values_ = 0, line_values_ = 0, comma_columns_ = 0, columns_ = 0;
    uint64_t line_number_ = 1;
    bool in_comment_ = false;
};

} // namespace

void read_integers(TextFile &file, const std::function<void(const std::vector<int64_t> &)> &sink)
{
    Parser parser(file.name());
    for (std::string piece = file.read(); !piece.empty(); piece = file.read()) {
        sink(parser.parse(piece));
    }
    sink(parser.parse("\n"));
}

} // namespace app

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
constexpr const char *ambiguous =
    "is ambiguous, since it may be one number or several; write plain integers, one to a line or "
    "with a comma and a space between them";
// These would otherwise pass for comments, and hide the rest of their rows.
constexpr string_view spreadsheet_errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!", "#NAME?",
                                              "#NUM!", "#NULL!",  "#SPILL!", "#CALC!"};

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
        const auto end =
            std::find_if(rest_.begin(), rest_.end(), [](char c) { return c < '0' || c > '9'; });
        const string_view run = rest_.substr(0, static_cast<size_t>(end - rest_.begin()));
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
    if (could_be_grouped(text, ".") || could_be_grouped(text, ",") ||
        could_have_decimal_comma(text)) {
        return "is ambiguous, since a point or a comma may mark decimals or thousands; write plain "
               "integers";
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

// "1,234" and "1 234" may each be one number or two. They count as two only in a table: an unbroken
// series of such runs with as many values each, one of which cannot be a single number.
class Run
{
public:
    // Only the start is kept, since a longer run is not a single number.
    void add(char c)
    {
        if (text_.size() <= max_value_length && (c != ' ' || !text_.empty())) {
            text_ += c;
        }
    }

    void count_value() { values_++; }
    string_view text() const
    {
        return string_view(text_).substr(0, text_.find_last_not_of(" ,") + 1);
    }

    // `doubt` is the message for a run that could be one number, and otherwise empty.
    void end(std::string doubt)
    {
        if (values_ > 0) {
            if (values_ != columns_) {
                end_table();
                columns_ = values_;
                doubt_ = std::move(doubt);
            } else if (doubt.empty()) {
                doubt_.clear();
            }
        }
        text_.clear();
        values_ = 0;
    }

    void end_table() const
    {
        if (!doubt_.empty()) {
            throw Error(doubt_);
        }
    }

private:
    std::string text_, doubt_;
    uint64_t values_ = 0, columns_ = 0;
};

// Splits lines into cells at tabs, semicolons and ", ", cells into words at spaces, and words into
// values at commas.
class Parser
{
public:
    explicit Parser(std::string name) : name_(std::move(name)) {}

    std::vector<int64_t> parse(string_view piece)
    {
        for (const char c : piece) {
            if (c == '#' || (c != '\n' && !comment_.empty())) {
                add_to_comment(c);
            } else {
                comment_.clear();
                add(c);
            }
            line_ += c == '\n';
            previous_ = c;
        }
        return std::exchange(values_, {});
    }

    std::vector<int64_t> finish()
    {
        end_cell();
        word_.end_table();
        cell_.end_table();
        return values_;
    }

private:
    void add_to_comment(char c)
    {
        if (comment_.size() < max_shown_length) {
            comment_ += c;
        }
        for (const string_view error : spreadsheet_errors) {
            if (comment_ == error) {
                throw Error(message(error, "is a spreadsheet's error, not a number"));
            }
        }
    }

    void add(char c)
    {
        if (c == '\n' || c == '\t' || c == ';' || (c == ' ' && previous_ == ',')) {
            return end_cell();
        }
        cell_.add(c);
        if (c == ' ') {
            return end_word();
        }
        word_.add(c);
        const bool in_quotes = !value_.empty() && value_.front() == '"' && value_.back() != '"';
        if (c == ',' && !in_quotes) {
            return end_value();
        }
        if (value_.size() == max_value_length) {
            throw Error(message(value_, "is too long for a number"));
        }
        value_ += c;
    }

    void end_value()
    {
        string_view text = value_;
        if (text.size() >= 2 && text.front() == '"' && text.back() == '"') {
            text = text.substr(1, text.size() - 2);
        }
        if (!text.empty()) {
            if (const char *problem = parse_integer(values_.emplace_back(), text)) {
                throw Error(message(value_, problem));
            }
            word_.count_value();
            cell_.count_value();
        }
        value_.clear();
    }

    void end_word()
    {
        end_value();
        const string_view text = word_.text();
        if (!text.empty() && text.front() == ',' && could_have_decimal_comma(text)) {
            throw Error(message(text, ambiguous));
        }
        const bool doubtful = could_be_grouped(text, ",") || could_have_decimal_comma(text);
        word_.end(doubtful ? message(text, ambiguous) : "");
    }

    void end_cell()
    {
        end_word();
        cell_.end(could_be_grouped(cell_.text(), " ") ? message(cell_.text(), ambiguous) : "");
    }

    std::string message(string_view text, const char *problem) const
    {
        return fmt::format("{}: line {}: {}{} {}", name_, line_,
                           quote(text.substr(0, max_shown_length)),
                           text.size() > max_shown_length ? "..." : "", problem);
    }

    std::string name_, value_, comment_;
    std::vector<int64_t> values_;
    Run word_, cell_;
    uint64_t line_ = 1;
    char previous_ = '\n';
};

} // namespace

void read_integers(TextFile &file, const std::function<void(const std::vector<int64_t> &)> &sink)
{
    Parser parser(file.name());
    for (std::string piece = file.read(); !piece.empty(); piece = file.read()) {
        sink(parser.parse(piece));
    }
    sink(parser.finish());
}

} // namespace app

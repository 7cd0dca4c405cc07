// Subcommands and their flags. This front keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace CLI
{
class App;
class Option;
} // namespace CLI

namespace app
{

// A flag's value from somewhere other than the command line. `where` starts any error about it.
struct Setting {
    std::string name; // a long flag without its dashes
    std::string value;
    std::string where;
};

class Option
{
public:
    explicit Option(CLI::Option *option) : option_(option) {}
    void required();
    // Whether the command line has it. For use in an action.
    bool given() const;

private:
    CLI::Option *option_;
};

// A name without dashes is positional. `kind` stands for the value in the help, as in `--key FILE`.
// What a variable holds beforehand is its default, and a number outside its range means none.
// Variables must outlive the command's action.
class Command
{
public:
    explicit Command(CLI::App *app) : app_(app) {}

    Command subcommand(const char *name, const char *help);
    void flag(const char *name, bool &value, const char *help);
    Option text(const char *name, const char *kind, std::string &value, const char *help);
    Option list(const char *name, const char *kind, std::vector<std::string> &values,
                const char *help);
    Option integer(const char *name, long &value, long min, long max, const char *help);
    void seconds(const char *name, double &value, double min, const char *help);

    // Runs once the whole command line has been accepted. It reports failure by throwing.
    void action(std::function<void()> run);

    // For use in an action. `define` declares flags anew, and their variables then take `settings`,
    // except where this command's own line has the flag. The name `positional` stands for the
    // positional argument. A flag without a value takes yes, no, true or false.
    void apply(const std::vector<Setting> &settings, const char *positional,
               const std::function<void(Command)> &define) const;

private:
    CLI::App *app_;
};

// Adds one subcommand to a program.
using Definition = void (*)(Command program);

// The body of main(). Returns 0 for success, 1 for a failure and 2 for wrong usage.
int run_program(const char *name, const char *help, std::initializer_list<Definition> subcommands,
                int argc, char **argv) noexcept;

} // namespace app

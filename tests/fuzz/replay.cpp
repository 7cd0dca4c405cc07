// Runs each file of the corpus through its target, without libFuzzer. The product must accept the
// files named good-* and refuse the others.
//
// usage: fuzz_replay CORPUS
#include <filesystem>
#include <fstream>
#include <iostream>

#include "targets.h"

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a failure, and says why.
int main(int argc, char **argv)
{
    namespace fs = std::filesystem;
    fuzz::require(argc == 2, "the one argument is the corpus");
    size_t count = 0, wrong = 0;
    for (const fs::path &folder : fs::directory_iterator(argv[1])) {
        fuzz::Target &target = fuzz::find_target(folder.filename().native());
        for (const fs::path &path : fs::directory_iterator(folder)) {
            std::cout << path.native() << std::flush;
            std::ifstream file(path, std::ios::binary);
            const bool is_accepted = target({std::istreambuf_iterator<char>(file), {}});
            const bool is_right = is_accepted == (path.filename().native().rfind("good-", 0) == 0);
            std::cout << (is_accepted ? ": accepted" : ": refused")
                      << (is_right ? "\n" : ", WRONGLY\n");
            count++;
            wrong += is_right ? 0 : 1;
        }
    }
    return count > 0 && wrong == 0 ? 0 : 1;
}

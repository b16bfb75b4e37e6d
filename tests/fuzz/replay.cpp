// Gives each file of a folder to a fuzz target, without libFuzzer.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

#include "fuzz.hpp"

int main(int argc, char** argv) {
    std::size_t replayed = 0;
    for (const auto& entry : std::filesystem::directory_iterator{argc > 1 ? argv[1] : ""}) {
        std::ifstream file{entry.path(), std::ios::binary};
        const std::vector<std::uint8_t> input(std::istreambuf_iterator<char>{file}, {});
        std::cerr << entry.path().filename().string() << '\n';
        LLVMFuzzerTestOneInput(input.data(), input.size());
        ++replayed;
    }
    return replayed == 0 ? 1 : 0;
}

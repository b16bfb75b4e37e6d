// Prints, as JSON, the nanoseconds that it takes to decode one vector of floats, and to copy as many bytes.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>
#include <numeric>
#include <vector>

#include <cql/codecs.hpp>

#include "workload.hpp"

namespace {

/// The best of several rounds.
double nanoseconds_of(auto action) {
    constexpr int repeats = 20'000;
    std::chrono::duration<double, std::nano> best = std::chrono::hours{1};
    for (int round = 0; round < 25; ++round) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < repeats; ++i) {
            action();
            asm volatile("" : : : "memory");
        }
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count() / repeats;
}

}  // namespace

int main() {
    std::vector<float> numbers(bench::vector_dimension);
    std::iota(numbers.begin(), numbers.end(), 0.5F);
    const cql::value sent{cql::type::vector(cql::type_id::float_, numbers.size()), numbers};
    const cql::bytes_view bytes = sent.bytes();

    std::vector<float> target(numbers.size());
    bench::keep(target.data());
    const double copying = nanoseconds_of([&] { std::memcpy(target.data(), bytes.data(), bytes.size()); });
    const double decoding =
        nanoseconds_of([&] { cql::codec<std::vector<float>>::assign(target, bytes, sent.type()); });
    if (target != numbers) bench::fail("the vector was decoded wrongly");
    std::cout << R"({"decode_ns":)" << decoding << R"(,"memcpy_ns":)" << copying << "}\n";
}

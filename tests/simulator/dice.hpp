#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace simulator {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// The same numbers from the same seed with any standard library, which its distributions would not give.
class dice {
public:
    explicit dice(std::uint64_t seed) : engine_{seed} {}

    std::size_t below(std::size_t bound) { return engine_() % bound; }
    std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
    bool one_in(std::size_t tries) { return below(tries) == 0; }
    nanoseconds up_to(nanoseconds most) {
        return nanoseconds{below(static_cast<std::size_t>(most.count()) + 1)};
    }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    /// From microseconds to many seconds, each order of magnitude about as often.
    nanoseconds any_while() { return up_to(one_of<nanoseconds>({1ms, 20ms, 300ms, 3s, 20s})); }

private:
    std::mt19937_64 engine_;
};

}  // namespace simulator

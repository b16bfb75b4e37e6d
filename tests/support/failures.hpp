#pragma once

#include <concepts>
#include <string>

#include <cql/future.hpp>

#include "support/catch.hpp"

namespace test {

/// The `cql::error` that `action` throws. The test fails if it throws none.
cql::error failure_of(std::invocable auto action) {
    try {
        static_cast<void>(action());
    } catch (const cql::error& thrown) {
        return thrown;
    }
    throw std::logic_error{"this should have failed, but did not"};
}

template <class T>
cql::error failure_of(cql::future<T> pending) {
    return failure_of([&] { return pending.get(); });
}

/// Checks an error's code, and that its message has each of `parts`.
inline void check_error(const cql::error& failure, cql::errc code,
                        std::initializer_list<const char*> parts = {}) {
    INFO(failure.what());
    CHECK(failure.code() == code);
    for (const char* const part : parts) CHECK_THAT(failure.what(), contains(part));
}

}  // namespace test

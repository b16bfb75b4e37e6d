#pragma once

#include <cstddef>

/// What bounds the time and memory that one statement can take, beyond what its size does.
namespace cql::server::limits {

inline constexpr std::size_t columns = 10'000;
/// User types that hold each other twice would otherwise double in size with each statement.
inline constexpr std::size_t type_parts = 10'000;
inline constexpr std::size_t relations = 1'000;
/// That the INs of a statement name together.
inline constexpr std::size_t keys = 100'000;
/// In bytes: those keys, or the writes of a request, once its INs are multiplied out.
inline constexpr std::size_t expanded_size = std::size_t{64} << 20;
/// In bytes. The protocol has no longer message.
inline constexpr std::size_t page_size = std::size_t{256} << 20;

}  // namespace cql::server::limits

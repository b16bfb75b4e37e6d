#pragma once

#include <cql/detail/bytes.hpp>
#include <cql/type.hpp>

/// What the codecs need to know of how values that hold other values are laid out.
namespace cql::detail {

[[noreturn]] void throw_null_item();

/// The size of each `element` in a vector if they lie back to back, or 0 if each follows its size. The
/// server treats `tinyint`, `smallint`, `date`, `time` and `counter` as if their sizes varied.
[[nodiscard]] std::size_t packed_width(const type& element) noexcept;

/// Throws `errc::bad_value` unless the vector has that many elements.
void check_dimension(const type& vector, std::size_t elements);
/// `width` is the element's `packed_width`.
void write_vector_element(byte_buffer& out, bytes_view element, std::size_t width);

/// Copies numbers of `Width` bytes, which is 4 or 8, between big-endian and the machine's order.
template <std::size_t Width>
void copy_swapped(std::byte* to, bytes_view from) noexcept;
/// The same from the cells of a collection, each with its length. False if one has another length.
template <std::size_t Width>
[[nodiscard]] bool copy_from_cells(std::byte* to, bytes_view cells) noexcept;
/// And to such cells.
template <std::size_t Width>
void copy_to_cells(std::byte* cells, bytes_view from) noexcept;

/// Sorts the set or map that `out` holds from `start` on, as the server does: it compares nested and frozen
/// ones as they come, and hashes them as bytes. A set loses its repeats; a map with some is refused.
void put_in_order(const type& as, byte_buffer& out, std::size_t start);

}  // namespace cql::detail

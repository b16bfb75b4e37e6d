#include "data/bulk/scan_state.hpp"

#include <fmt/format.h>

#include <cql/error.hpp>

#include "base/crc32.hpp"
#include "base/text.hpp"

namespace cql::detail {
namespace {

__extension__ using wide_place = unsigned __int128;

constexpr std::string_view checkpoint_mark = "cqlpp-scan";
constexpr unsigned checkpoint_version = 1;

[[noreturn]] void refuse_checkpoint(std::string_view why) {
    throw error{
        errc::bad_checkpoint,
        fmt::format("this checkpoint {}; resume from another, or scan from the start with none", why)};
}

template <class T>
T intact(std::optional<T> part) {
    if (!part) refuse_checkpoint("is damaged");
    return *std::move(part);
}

template <class T>
T take_number(std::string_view& rest, char separator, int base = 10) {
    return intact(parse_integer<T>(take_until(rest, separator), base));
}

std::string with_checksum(std::string_view text) {
    return fmt::format("{}:{:08x}", text, crc32(as_bytes(text)));
}

}  // namespace

ring_span ring_span::share(std::uint64_t index, std::uint64_t count) const noexcept {
    const auto border = [&](std::uint64_t shares) {
        return after + static_cast<std::uint64_t>(wide_place{width()} * shares / count);
    };
    return {border(index), border(index + 1)};
}

std::string token_text_at(partitioner scheme, std::uint64_t place) {
    if (scheme == partitioner::murmur3)
        return std::to_string(static_cast<std::int64_t>(place ^ (std::uint64_t{1} << 63)));
    if (place == 0) return "-1";
    return fmt::format("{}", place == UINT64_MAX ? wide_place{1} << 127 : wide_place{place} << 63);
}

std::uint64_t place_of(partitioner scheme, const token& position) noexcept {
    if (scheme == partitioner::murmur3) return position.prefix();
    return position.prefix() >> 63 != 0 ? UINT64_MAX : position.prefix() << 1;
}

scan_checkpoint scan_state::encode() const {
    std::string text = fmt::format("{}:{}:{}:{:08x}:{}/{}:{}:", checkpoint_mark, checkpoint_version,
                                   to_string(scan.table_id), scan.query_hash, scan.part, scan.parts, rows);
    for (const auto& [span, paging_state] : unread) {
        text += fmt::format("{}{:x}-{:x}", text.back() == ':' ? "" : ",", span.after, span.up_to);
        if (!paging_state.empty()) text += '@' + to_hex(paging_state);
    }
    return scan_checkpoint{with_checksum(text)};
}

scan_state scan_state::decode(const scan_checkpoint& checkpoint) {
    const std::string_view text = trim(checkpoint.text());
    std::string_view rest = text.substr(0, text.rfind(':'));
    const bool checksum_agrees = with_checksum(rest) == text;
    if (take_until(rest, ':') != checkpoint_mark) refuse_checkpoint("is damaged, or is not a scanner's");
    if (const auto version = take_number<unsigned>(rest, ':'); version != checkpoint_version) {
        refuse_checkpoint(fmt::format("has version {}, and this release of cqlpp reads only version {}",
                                      version, checkpoint_version));
    }
    if (!checksum_agrees) refuse_checkpoint("is damaged");

    scan_state state{.scan = {.table_id = intact(uuid::parse(take_until(rest, ':'))),
                              .query_hash = take_number<std::uint32_t>(rest, ':', 16),
                              .part = take_number<std::uint32_t>(rest, '/'),
                              .parts = take_number<std::uint32_t>(rest, ':')},
                     .rows = take_number<std::uint64_t>(rest, ':')};
    if (state.scan.part >= state.scan.parts) refuse_checkpoint("is damaged");
    for (ring_span left = state.whole(); !rest.empty();) {
        std::string_view entry = take_until(rest, ',');
        const ring_span span{take_number<std::uint64_t>(entry, '-', 16),
                             take_number<std::uint64_t>(entry, '@', 16)};
        // The server would take an empty or backward range for one that wraps around.
        if (span.after < left.after || span.up_to <= span.after || span.up_to > left.up_to)
            refuse_checkpoint("is damaged");
        state.unread.push_back({span, intact(from_hex(entry))});
        left.after = span.up_to;
    }
    return state;
}

scan_progress scan_state::progress() const noexcept {
    std::uint64_t read = whole().width();
    for (const unread_span& each : unread) read -= each.span.width();
    return {.fraction = static_cast<double>(read) / static_cast<double>(whole().width()),
            .rows = rows,
            .finished = unread.empty()};
}

void scan_state::check_is_of(const scan_identity& wanted) const {
    if (scan.table_id != wanted.table_id)
        refuse_checkpoint("is of another table, or of this one before it was dropped and created again");
    if (scan.query_hash != wanted.query_hash)
        refuse_checkpoint("is of a scan with another filter, other values in it, or another table name");
    if (scan.part != wanted.part || scan.parts != wanted.parts) {
        refuse_checkpoint(fmt::format("is of part {} of {}, and this scan is of part {} of {}", scan.part,
                                      scan.parts, wanted.part, wanted.parts));
    }
}

}  // namespace cql::detail

cql::scan_progress cql::scan_checkpoint::progress() const {
    return empty() ? scan_progress{} : detail::scan_state::decode(*this).progress();
}

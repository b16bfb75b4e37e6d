#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "types/lexeme_reader.hpp"
#include "types/literal.hpp"
#include "types/native_types.hpp"
#include "types/scalar_literal.hpp"
#include "types/value_rules.hpp"

namespace cql::detail {
namespace {

using parsed_item = std::optional<blob>;

/// It recurses by the type, so no text can take it deeper than that is.
class literal_parser {
public:
    literal_parser(const type& as, std::string_view text) : in_{text, "a literal of type " + to_string(as)} {}

    parsed_item whole(const type& as) {
        parsed_item parsed = next(as);
        in_.expect_end();
        return parsed;
    }

private:
    parsed_item next(const type& as) {
        const lexeme start = in_.peek();
        if (in_.accept("null")) return std::nullopt;
        if (!has_items(as)) return scalar(as);
        const std::vector<parsed_item> parts = items(as);
        return at(start, [&] { return join_items(as, parts); });
    }

    blob scalar(const type& as) {
        const lexeme start = in_.peek();
        const bool is_cast = accept_blob_cast(as);
        const bool negative = in_.accept("-");
        const std::optional<scalar_literal> literal = scalar_literal::of(in_.take(), negative);
        if (!literal) in_.fail(start, "expected a value of type " + to_string(as));
        if (!is_cast) return at(start, [&] { return literal->encode(as); });
        in_.expect(")");
        return at(start, [&] { return validated(as, literal->encode(type_id::blob)); });
    }

    bool accept_blob_cast(const type& as) {
        if (in_.peek().is != lexeme::kind::word || !is_native(as.id())) return false;
        const std::string name = to_string(as);
        if (!in_.accept("blobAs" + name) && !in_.accept("blob_as_" + name)) return false;
        in_.expect("(");
        return true;
    }

    std::vector<parsed_item> items(const type& as) {
        const auto [open, close] = brackets_of(as);
        std::vector<parsed_item> parts(as.id() == type_id::udt ? as.parameters().size() : 0);
        in_.expect(open);
        if (as.id() != type_id::tuple && in_.accept(close)) return parts;
        do {
            as.id() == type_id::udt ? field(as, parts) : entry(as, parts);
        } while (in_.accept(","));
        in_.expect(close);
        return parts;
    }

    void entry(const type& as, std::vector<parsed_item>& parts) {
        if (as.id() == type_id::tuple && parts.size() == as.parameters().size())
            in_.fail(in_.peek(), "the tuple has no more fields");
        parts.push_back(next(item_type(as, parts.size())));
        if (as.id() != type_id::map) return;
        in_.expect(":");
        parts.push_back(next(item_type(as, parts.size())));
    }

    void field(const type& as, std::vector<parsed_item>& parts) {
        const lexeme name = in_.expect_name("a field");
        const std::span<const std::string> names = as.field_names();
        const auto index = static_cast<std::size_t>(std::ranges::find(names, name.value()) - names.begin());
        if (index == names.size())
            in_.fail(name, fmt::format("expected one of the fields {}", join(names, spell_name)));
        in_.expect(":");
        parts[index] = next(as.parameters()[index]);
    }

    /// Gives the failure of `convert` a position.
    blob at(const lexeme& start, std::invocable auto convert) const {
        try {
            return convert();
        } catch (const error& reason) {
            in_.fail(start, reason.what());
        }
    }

    lexeme_reader in_;
};

}  // namespace

std::optional<blob> parse_literal(const type& as, std::string_view text) {
    return literal_parser{as, text}.whole(as);
}

}  // namespace cql::detail

#pragma once

#include <memory>
#include <system_error>

#include <uv.h>

namespace cql::io {

struct close_handle {
    /// No callback comes after this. libuv needs the memory for a little longer.
    template <class Handle>
    void operator()(Handle* handle) const noexcept {
        uv_close(reinterpret_cast<uv_handle_t*>(handle),
                 [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
    }
};

template <class Handle>
using handle_ptr = std::unique_ptr<Handle, close_handle>;

/// A handle that `init` has set up, with `owner` as its data. Throws `std::system_error`.
template <class Handle, class... Args>
handle_ptr<Handle> open_handle(int (*init)(uv_loop_t*, Handle*, Args...), uv_loop_t& loop, void* owner,
                               std::type_identity_t<Args>... args) {
    auto fresh = std::make_unique<Handle>();
    if (const int status = init(&loop, fresh.get(), args...); status < 0)
        throw std::system_error{-status, std::system_category()};
    fresh->data = owner;
    return handle_ptr<Handle>{fresh.release()};
}

}  // namespace cql::io

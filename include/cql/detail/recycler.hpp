#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include <boost/smart_ptr/intrusive_ptr.hpp>

namespace cql::detail {

/// Memory for requests, answers and callbacks. Freed blocks are kept for reuse, so a steady load makes no
/// call to the allocator. Any thread may free a block, giving the size that was asked for.
[[nodiscard]] void* allocate_block(std::size_t size);
void free_block(void* block, std::size_t size) noexcept;

/// The size of the block that a request for `size` bytes gets.
[[nodiscard]] std::size_t block_capacity(std::size_t size) noexcept;

/// A base that makes `new` and `delete` use recycled blocks.
struct recycled {
    static void* operator new(std::size_t size) { return allocate_block(size); }
    static void operator delete(void* block, std::size_t size) noexcept { free_block(block, size); }
    static void* operator new(std::size_t size, std::align_val_t align) {
        return ::operator new(size, align);
    }
    static void operator delete(void* block, std::align_val_t align) noexcept {
        ::operator delete(block, align);
    }
};

/// The same for containers.
template <class T>
struct block_allocator {
    using value_type = T;

    block_allocator() = default;
    template <class Other>
    explicit block_allocator(const block_allocator<Other>&) noexcept {}

    T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
    void deallocate(T* block, std::size_t count) noexcept { free_block(block, count * sizeof(T)); }
    friend bool operator==(block_allocator, block_allocator) noexcept { return true; }
};

/// A base for objects that threads share through `ref`.
class ref_counted : public recycled {
public:
    ref_counted() = default;
    ref_counted(const ref_counted&) = delete;
    ref_counted& operator=(const ref_counted&) = delete;
    virtual ~ref_counted() = default;

private:
    friend void intrusive_ptr_add_ref(const ref_counted* self) noexcept {
        self->owners_.fetch_add(1, std::memory_order_relaxed);
    }
    friend void intrusive_ptr_release(const ref_counted* self) noexcept {
        // A sole owner has nobody to race with, and skips the locked instruction.
        if (self->owners_.load(std::memory_order_acquire) == 1 ||
            self->owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            self->destroy();
        }
    }
    void destroy() const noexcept;

    mutable std::atomic<std::uint32_t> owners_{1};
};

template <class T>
using ref = boost::intrusive_ptr<T>;

/// The only way to create a `ref_counted` object.
template <class T, class... Args>
ref<T> make_ref(Args&&... args) {
    return ref<T>{new T(std::forward<Args>(args)...), false};
}

}  // namespace cql::detail

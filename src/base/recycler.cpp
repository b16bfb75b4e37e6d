#include <algorithm>
#include <array>
#include <bit>
#include <mutex>

#include <cql/detail/recycler.hpp>

// Blocks come in powers of two. Each thread keeps two batches of each size, and trades whole batches with a
// shared depot, so blocks that one thread frees find their way back to the thread that allocates them.
namespace cql::detail {
namespace {

// AddressSanitizer can only see a block's misuse if the allocator sees every block.
#if defined(__SANITIZE_ADDRESS__)
constexpr bool recycling = false;
#elif defined(__has_feature)
constexpr bool recycling = !__has_feature(address_sanitizer);
#else
constexpr bool recycling = true;
#endif

constexpr std::size_t smallest_block = 64;
constexpr std::size_t largest_block = std::size_t{1} << 20;
constexpr std::size_t batch_bytes = std::size_t{16} << 10;
constexpr std::size_t depot_bytes_per_size = std::size_t{2} << 20;

constexpr std::size_t class_of(std::size_t size) noexcept {
    return std::bit_width((std::max(size, smallest_block) - 1) / smallest_block);
}
constexpr std::size_t size_of(std::size_t size_class) noexcept { return smallest_block << size_class; }
constexpr std::size_t class_count = class_of(largest_block) + 1;

/// Blocks above `batch_bytes` are not kept by threads, and go through the depot singly.
constexpr std::size_t blocks_per_batch(std::size_t size_class) noexcept {
    return (batch_bytes / smallest_block) >> size_class;
}

struct spare_block {
    spare_block* next;
    spare_block* next_batch;
};

void release(spare_block* batch) noexcept {
    while (batch) {
        spare_block* const next = batch->next;
        ::operator delete(batch);
        batch = next;
    }
}

/// It is never waited for: the allocator is as good a place to go, and a fork cannot leave a child stuck.
class depot {
public:
    spare_block* take(std::size_t size_class) noexcept {
        const std::unique_lock lock{mutex_, std::try_to_lock};
        if (!lock || !batches_) return nullptr;
        bytes_ -= bytes_per_batch(size_class);
        return std::exchange(batches_, batches_->next_batch);
    }

    void give(spare_block* batch, std::size_t size_class) noexcept {
        if (const std::unique_lock lock{mutex_, std::try_to_lock}; lock && bytes_ < depot_bytes_per_size) {
            bytes_ += bytes_per_batch(size_class);
            batch->next_batch = std::exchange(batches_, batch);
            return;
        }
        release(batch);
    }

private:
    static std::size_t bytes_per_batch(std::size_t size_class) noexcept {
        return std::max(batch_bytes, size_of(size_class));
    }

    std::mutex mutex_;
    spare_block* batches_ = nullptr;
    std::size_t bytes_ = 0;
};

struct shelf {
    spare_block* blocks = nullptr;
    std::size_t room = 0;  ///< How many more `blocks` can take. Zero at first, to send a thread the slow way.
    spare_block* full_batch = nullptr;
};

constinit std::array<depot, class_count> depots;
constinit thread_local std::array<shelf, class_count> shelves;
constinit thread_local bool thread_ended = false;

/// Whether this thread may keep blocks, which are then freed when it ends.
bool keeps_blocks(std::size_t size_class) noexcept {
    struct cleaner {
        ~cleaner() {
            thread_ended = true;
            for (shelf& own : shelves) {
                release(own.blocks);
                release(own.full_batch);
                own = {};
            }
        }
    };
    if (thread_ended || blocks_per_batch(size_class) == 0) return false;
    static thread_local const cleaner at_thread_end;
    return true;
}

[[gnu::noinline]] void* allocate_with_empty_shelf(std::size_t size_class) {
    const bool keeps = keeps_blocks(size_class);
    if (!keeps && blocks_per_batch(size_class) > 1) return ::operator new(size_of(size_class));

    shelf& own = shelves[size_class];
    spare_block* const batch =
        own.full_batch ? std::exchange(own.full_batch, nullptr) : depots[size_class].take(size_class);
    if (!batch) return ::operator new(size_of(size_class));
    if (keeps) {
        own.blocks = batch->next;
        own.room = 1;
    }
    return batch;
}

[[gnu::noinline]] void free_with_full_shelf(void* block, std::size_t size_class) noexcept {
    auto* const spare = new (block) spare_block{};
    if (!keeps_blocks(size_class)) {
        return blocks_per_batch(size_class) > 1 ? release(spare) : depots[size_class].give(spare, size_class);
    }
    shelf& own = shelves[size_class];
    if (own.blocks) {
        if (own.full_batch) depots[size_class].give(own.full_batch, size_class);
        own.full_batch = own.blocks;
    }
    own.blocks = spare;
    own.room = blocks_per_batch(size_class) - 1;
}

bool is_recycled(std::size_t size) noexcept { return recycling && size <= largest_block; }

}  // namespace

std::size_t block_capacity(std::size_t size) noexcept {
    return size <= largest_block ? size_of(class_of(size)) : size;
}

void* allocate_block(std::size_t size) {
    if (!is_recycled(size)) [[unlikely]]
        return ::operator new(size);
    shelf& own = shelves[class_of(size)];
    if (!own.blocks) [[unlikely]]
        return allocate_with_empty_shelf(class_of(size));
    ++own.room;
    // A block that another thread freed is in that one's cache, and only it tells where the next is.
    __builtin_prefetch(own.blocks->next, 1);
    return std::exchange(own.blocks, own.blocks->next);
}

void free_block(void* block, std::size_t size) noexcept {
    if (!is_recycled(size)) [[unlikely]]
        return ::operator delete(block);
    shelf& own = shelves[class_of(size)];
    if (own.room == 0) [[unlikely]]
        return free_with_full_shelf(block, class_of(size));
    --own.room;
    auto* const spare = new (block) spare_block;
    spare->next = std::exchange(own.blocks, spare);
}

void ref_counted::destroy() const noexcept { delete this; }

}  // namespace cql::detail

// A device's memory. It is unreadable except while queued work runs, and then only the blocks that the work names open.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace standin {

constexpr size_t PAGE = 4096;

// Less than a GPU gives, so that a block can end right at its guard page.
constexpr size_t ALIGNMENT = 16;

// Fills memory that nobody has written. It reads as NaN in every floating-point type.
constexpr int GARBAGE = 0xff;

inline size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

class Memory {
  public:
    explicit Memory(size_t capacity);

    // Zero if there is no room.
    uintptr_t allocate(size_t bytes);

    // Makes a block's bytes count as free at once, as a stream-ordered pool does. False unless it is a live block.
    bool retire(uintptr_t address);

    // Takes a retired block away, when the stream has come that far.
    void release(uintptr_t address);

    // Opens the block round a range. False if no block holds all of it.
    bool open(uintptr_t address, size_t bytes);

    // Opens each block that a word of `data` points to, and those that they point to.
    void open_named(const void* data, size_t bytes);

    // Remembers the pointers in `data`, which has been uploaded to `address`.
    void note_pointers(uintptr_t address, const void* data, size_t bytes);

    void close_all();

    const size_t capacity;
    size_t used = 0;

  private:
    struct Block {
        size_t bytes;
        bool retired = false;
        bool written = false;
        uint64_t opened_in = 0;
        std::vector<uintptr_t> pointers = {};
    };
    using Blocks = std::map<uintptr_t, Block>;

    Blocks::iterator find(uintptr_t address);
    std::vector<uintptr_t> pointers_in(const void* data, size_t bytes) const;

    size_t span;
    uintptr_t start;
    uintptr_t next;
    uint64_t epoch = 1;
    Blocks blocks;
};

} // namespace standin

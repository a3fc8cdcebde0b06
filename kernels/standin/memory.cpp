// Blocks are cut from one reserved range, with a guard page between each two. Addresses go round the range before any
// is used again, so that a use after a free faults.

#include "memory.h"

#include <cstring>
#include <sys/mman.h>

namespace standin {

namespace {

constexpr size_t SPARE_SPAN = size_t(32) << 30;

void* first_page(uintptr_t address) {
    return reinterpret_cast<void*>(address / PAGE * PAGE);
}

} // namespace

Memory::Memory(size_t capacity) : capacity(capacity), span(round_up(2 * capacity, PAGE) + SPARE_SPAN) {
    void* range = mmap(nullptr, span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    // Linux joins closed neighbours again only if their mapping was written before it was first split.
    *static_cast<volatile char*>(range) = 0;
    mprotect(range, span, PROT_NONE);
    start = next = reinterpret_cast<uintptr_t>(range);
}

uintptr_t Memory::allocate(size_t bytes) {
    if (bytes > capacity - used) {
        return 0;
    }
    size_t reach = PAGE + round_up(bytes, PAGE);
    for (int laps = 0; laps < 2;) {
        auto following = blocks.lower_bound(next);
        if (next + reach + PAGE > start + span) {
            next = start;
            ++laps;
        } else if (following != blocks.end() && following->first < next + reach + PAGE) {
            next = round_up(following->first + following->second.bytes, PAGE);
        } else {
            next += reach;
            used += bytes;
            return blocks.emplace(next - round_up(bytes, ALIGNMENT), Block{bytes}).first->first;
        }
    }
    return 0;
}

bool Memory::retire(uintptr_t address) {
    auto block = blocks.find(address);
    if (block == blocks.end() || block->second.retired) {
        return false;
    }
    block->second.retired = true;
    used -= block->second.bytes;
    return true;
}

void Memory::release(uintptr_t address) {
    size_t length = round_up(blocks.at(address).bytes, PAGE);
    madvise(first_page(address), length, MADV_DONTNEED);
    mprotect(first_page(address), length, PROT_NONE);
    blocks.erase(address);
}

Memory::Blocks::iterator Memory::find(uintptr_t address) {
    auto block = blocks.upper_bound(address);
    if (block == blocks.begin()) {
        return blocks.end();
    }
    --block;
    return address <= block->first + block->second.bytes ? block : blocks.end();
}

bool Memory::open(uintptr_t address, size_t bytes) {
    auto found = find(address);
    if (found == blocks.end() || address + bytes > found->first + found->second.bytes) {
        return false;
    }
    Block& block = found->second;
    if (block.opened_in != epoch) {
        block.opened_in = epoch;
        size_t length = round_up(block.bytes, PAGE);
        mprotect(first_page(found->first), length, PROT_READ | PROT_WRITE);
        if (!block.written) {
            std::memset(first_page(found->first), GARBAGE, length);
            block.written = true;
        }
    }
    return true;
}

std::vector<uintptr_t> Memory::pointers_in(const void* data, size_t bytes) const {
    std::vector<uintptr_t> pointers;
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= bytes; offset += sizeof(uintptr_t)) {
        uintptr_t word;
        std::memcpy(&word, static_cast<const char*>(data) + offset, sizeof word);
        if (word - start < span) {
            pointers.push_back(word);
        }
    }
    return pointers;
}

void Memory::open_named(const void* data, size_t bytes) {
    for (uintptr_t pointer : pointers_in(data, bytes)) {
        if (open(pointer, 0)) {
            for (uintptr_t further : find(pointer)->second.pointers) {
                open(further, 0);
            }
        }
    }
}

void Memory::note_pointers(uintptr_t address, const void* data, size_t bytes) {
    auto block = find(address);
    std::vector<uintptr_t>& known = block->second.pointers;
    if (address == block->first) {
        known.clear();
    }
    for (uintptr_t pointer : pointers_in(data, bytes)) {
        known.push_back(pointer);
    }
}

void Memory::close_all() {
    mprotect(reinterpret_cast<void*>(start), span, PROT_NONE);
    ++epoch;
}

} // namespace standin

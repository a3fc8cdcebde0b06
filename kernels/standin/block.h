// Running one block of a kernel, with a fiber for each thread that has to wait.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

struct dim3 {
    unsigned x, y, z;
};

// Blocks run one at a time, under the driver's lock.
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace standin {

constexpr unsigned LANES = 32;
constexpr unsigned MOST_THREADS = 1024;

using Body = void (*)(const void* parameters);

// Makes a kernel known to the driver. Returns true, so that it can initialise a static.
bool register_kernel(const char* name, Body body, size_t parameter_bytes);

// Runs the block that the built-in variables describe. Returns what went wrong, or nothing.
std::string run_block(Body body, const void* parameters, size_t shared_bytes, bool reversed);

// What each lane of a warp brought to a meeting. Lanes that were not there show garbage.
struct Offers {
    alignas(16) unsigned char of[LANES][48];
    uint32_t present;
};

// The running thread's lane.
extern unsigned lane;

// The block's dynamic shared memory, which a guard page follows.
extern void* shared;

// Waits for the lanes in `mask`. The result holds until this thread waits again.
const Offers& meet_warp(uint32_t mask, const void* offer, size_t bytes);

// Waits for the whole block, which must come from the same line.
void meet_block(int line);

} // namespace standin

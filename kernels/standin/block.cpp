// Warps run one after another, each as far as the next barrier, so a missing barrier shows in one of the two orders.
// A fiber starts thread after thread until one has to wait, so a kernel that never waits costs one switch for a warp.

#include "block.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <vector>

#include "memory.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

// Saves the callee-saved registers on this stack and its top in `*from`, then resumes the stack `to`.
// swapcontext would make a system call each time.
extern "C" void standin_switch(void** from, void* to);
asm(R"(
    .pushsection .text
    .hidden standin_switch
    .globl standin_switch
standin_switch:
    .irp saved, rbp, rbx, r12, r13, r14, r15
    push %\saved
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp saved, r15, r14, r13, r12, rbx, rbp
    pop %\saved
    .endr
    pop %rax
    jmp *%rax
    .popsection
)");

namespace standin {

unsigned lane;
void* shared;

namespace {

constexpr size_t STACK_BYTES = 64 << 10;
constexpr size_t SHARED_BYTES = 256 << 10;

struct Thread {
    dim3 index;
    void* stack;
    uint32_t mask;
};

// Each mask has a bit for each lane. A lane that is alive and in no other mask can run.
struct Warp {
    uint32_t alive;
    uint32_t unstarted;
    uint32_t meeting;
    uint32_t at_barrier;
    Offers brought;
    Offers shown;
};

Thread threads[MOST_THREADS];
Warp warps[MOST_THREADS / LANES];
std::vector<void*> idle_fibers;
void* scheduler;

// The block that is running.
Body body;
const void* parameters;
bool reversed;
unsigned warp;
int barrier_line;
const char* fault;

// Memory with a guard page on each side.
char* guarded(size_t bytes) {
    void* start = mmap(nullptr, bytes + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    mprotect(static_cast<char*>(start) + PAGE, bytes, PROT_READ | PROT_WRITE);
    return static_cast<char*>(start) + PAGE;
}

// Makes the next of `lanes` the running thread.
Thread& enter(uint32_t lanes) {
    lane = reversed ? LANES - 1 - __builtin_clz(lanes) : __builtin_ctz(lanes);
    Thread& thread = threads[warp * LANES + lane];
    threadIdx = thread.index;
    return thread;
}

[[noreturn]] void run_fiber() {
    while (true) {
        while (warps[warp].unstarted != 0) {
            enter(warps[warp].unstarted);
            warps[warp].unstarted &= ~(1u << lane);
            body(parameters);
            warps[warp].alive &= ~(1u << lane);
        }
        standin_switch(&idle_fibers.emplace_back(), scheduler);
    }
}

void* take_fiber() {
    if (!idle_fibers.empty()) {
        void* fiber = idle_fibers.back();
        idle_fibers.pop_back();
        return fiber;
    }
    // Staggered, so that the tops of the stacks do not all fall in one set of the cache.
    static size_t made;
    void** top = reinterpret_cast<void**>(guarded(STACK_BYTES) + STACK_BYTES - made++ % 64 * 64);
    top[-2] = reinterpret_cast<void*>(run_fiber);
    return top - 8;
}

// Lets go each group of lanes that has fully met. Returns whether there was one.
bool release_meetings() {
    Warp& current = warps[warp];
    uint32_t released = 0;
    for (uint32_t left = current.meeting; left != 0; left &= left - 1) {
        unsigned waiter = __builtin_ctz(left);
        if ((threads[warp * LANES + waiter].mask & current.alive & ~current.meeting) == 0) {
            released |= 1u << waiter;
        }
    }
    if (released == 0) {
        return false;
    }
    current.shown = current.brought;
    current.shown.present = released;
    for (uint32_t absent = ~released; absent != 0; absent &= absent - 1) {
        std::memset(current.shown.of[__builtin_ctz(absent)], GARBAGE, sizeof current.shown.of[0]);
    }
    current.meeting &= ~released;
    return true;
}

// Runs the current warp until each lane has ended or stands at a barrier.
void run_warp() {
    Warp& current = warps[warp];
    do {
        while (current.unstarted != 0) {
            standin_switch(&scheduler, take_fiber());
        }
        while (uint32_t ready = current.alive & ~current.meeting & ~current.at_barrier) {
            standin_switch(&scheduler, enter(ready).stack);
        }
    } while (release_meetings());
    if (current.meeting != 0) {
        fault = "some lanes wait for others of their warp that never come";
    }
}

void number_threads(unsigned count) {
    static dim3 numbered;
    if (std::memcmp(&numbered, &blockDim, sizeof(dim3)) != 0) {
        numbered = blockDim;
        for (unsigned k = 0; k < count; ++k) {
            threads[k].index = {k % blockDim.x, k / blockDim.x % blockDim.y, k / blockDim.x / blockDim.y};
        }
    }
}

} // namespace

const Offers& meet_warp(uint32_t mask, const void* offer, size_t bytes) {
    if ((mask >> lane & 1) == 0) {
        fault = "a lane is missing from its own mask";
    }
    Thread& thread = threads[warp * LANES + lane];
    thread.mask = mask;
    std::memcpy(warps[warp].brought.of[lane], offer, bytes);
    warps[warp].meeting |= 1u << lane;
    standin_switch(&thread.stack, scheduler);
    return warps[warp].shown;
}

void meet_block(int line) {
    if (barrier_line != 0 && barrier_line != line) {
        fault = "threads wait at different barriers";
    }
    barrier_line = line;
    warps[warp].at_barrier |= 1u << lane;
    standin_switch(&threads[warp * LANES + lane].stack, scheduler);
}

std::string run_block(Body kernel, const void* arguments, size_t shared_bytes, bool backwards) {
    static char* const shared_end = guarded(SHARED_BYTES) + SHARED_BYTES;
    shared = shared_end - round_up(shared_bytes, ALIGNMENT);
    std::memset(shared, GARBAGE, shared_bytes);
    body = kernel;
    parameters = arguments;
    reversed = backwards;
    fault = nullptr;

    unsigned count = blockDim.x * blockDim.y * blockDim.z;
    unsigned warp_count = (count + LANES - 1) / LANES;
    number_threads(count);
    for (unsigned k = 0; k < warp_count; ++k) {
        warps[k].alive = warps[k].unstarted = ~0u >> (LANES - std::min(LANES, count - k * LANES));
        warps[k].meeting = 0;
    }
    while (true) {
        unsigned waiting = 0;
        barrier_line = 0;
        for (unsigned k = 0; k < warp_count; ++k) {
            warp = reversed ? warp_count - 1 - k : k;
            warps[warp].at_barrier = 0;
            run_warp();
            waiting += __builtin_popcount(warps[warp].at_barrier);
        }
        if (fault != nullptr) {
            return fault;
        }
        if (waiting == 0) {
            return {};
        }
        if (waiting != count) {
            return "some threads ended while others wait at the barrier of line " + std::to_string(barrier_line);
        }
    }
}

} // namespace standin

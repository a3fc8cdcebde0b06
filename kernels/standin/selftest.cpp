// Shows that the stand-in catches the faults it is meant to, and lets the same programs pass without them.
// Each case runs in a process of its own, since many end in a signal.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "model.h"

#include "include/loops.cuh"

extern "C" {
int cuInit(unsigned);
int cuDevicePrimaryCtxRetain(void**, int);
int cuCtxSetCurrent(void*);
int cuStreamCreate(void**, unsigned);
int cuStreamSynchronize(void*);
int cuMemAllocFromPoolAsync(u32**, size_t, void*, void*);
int cuMemFreeAsync(u32*, void*);
int cuMemcpyDtoHAsync_v2(void*, const u32*, size_t, void*);
int cuModuleLoadData(void**, const char*);
int cuModuleGetFunction(void**, void*, const char*);
int cuLaunchKernel(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void*, void*);
}

namespace {

constexpr u32 COUNT = 64;

// `knob` makes a kernel faulty unless it is zero.
struct Job {
    u32* data;
    u64 knob;
};

KERNEL(number, Job, COUNT) {
    p.data[threadIdx.x + p.knob] = threadIdx.x;
}

KERNEL(number_in_vectors, Job, COUNT) {
    if (threadIdx.x == 0) {
        *reinterpret_cast<Vector<u32, 4>*>(p.data + p.knob) = {0, 1, 2, 3};
    }
    p.data[threadIdx.x] = threadIdx.x;
}

// The second warp reads what the first wrote.
KERNEL(number_through_shared, Job, COUNT) {
    u32* shared = static_cast<u32*>(dynamic_shared());
    shared[threadIdx.x] = threadIdx.x;
    if (p.knob == 0) {
        __syncthreads();
    }
    p.data[threadIdx.x] = threadIdx.x < WARP ? threadIdx.x : shared[threadIdx.x - WARP] + WARP;
}

KERNEL(number_after_barrier, Job, COUNT) {
    if (threadIdx.x >= p.knob) {
        __syncthreads();
    }
    p.data[threadIdx.x] = threadIdx.x;
}

KERNEL(number_by_shuffles, Job, COUNT) {
    u32 neighbour = 0;
    if (threadIdx.x >= p.knob) {
        neighbour = __shfl_xor_sync(ALL_LANES, threadIdx.x, 1);
    }
    __syncthreads();
    p.data[threadIdx.x] = neighbour ^ 1;
}

// No array that fits here has loops this long.
KERNEL(number_by_wide_division, Job, COUNT) {
    Loops<1> loops = {1ull << 40, 2, {{{1ull << 33, 1, 31}, {0}}, {{1 << 7, 1, 7}, {1}}}};
    p.data[threadIdx.x] = loops.offsets((u64(threadIdx.x) << 33) + 5).of[0];
}

// How a case ends, if not by a signal.
enum Outcome { RIGHT = 0, WRONG = 100, REFUSED = 101 };

void demand(int status) {
    if (status != 0) {
        std::_Exit(REFUSED);
    }
}

// A correct program, until a case changes something.
struct Program {
    std::string kernel = "number";
    std::string name_in_ptx = "";
    size_t bytes_in_ptx = sizeof(Job);
    size_t bytes_passed = sizeof(Job);
    u64 knob = 0;
    dim3 grid = {1, 1, 1};
    unsigned threads = COUNT;
    unsigned shared_bytes = COUNT * sizeof(u32);
    bool waits = true;
    std::function<void(Program&)> before_launch = [](Program&) {};
    void* stream;
    u32* data;

    void bind(int ordinal) {
        void* context;
        demand(cuDevicePrimaryCtxRetain(&context, ordinal));
        demand(cuCtxSetCurrent(context));
        demand(cuStreamCreate(&stream, 0));
    }

    Outcome run() {
        demand(cuInit(0));
        bind(0);
        demand(cuMemAllocFromPoolAsync(&data, COUNT * sizeof(u32), stream, stream));
        before_launch(*this);
        std::string name = name_in_ptx.empty() ? kernel : name_in_ptx;
        std::string ptx = ".version 8.0\n.target sm_75\n.entry " + name + "(.param .b8 " + name + "_param_0[" +
                          std::to_string(bytes_in_ptx) + "]) .maxntid 64 {}";
        void* module;
        void* function;
        demand(cuModuleLoadData(&module, ptx.c_str()));
        demand(cuModuleGetFunction(&function, module, kernel.c_str()));
        Job job = {data, knob};
        uintptr_t extra[] = {1, uintptr_t(&job), 2, uintptr_t(&bytes_passed), 0};
        demand(cuLaunchKernel(function, grid.x, grid.y, grid.z, threads, 1, 1, shared_bytes, stream, nullptr, extra));
        u32 host[COUNT] = {};
        demand(cuMemcpyDtoHAsync_v2(host, data, sizeof host, stream));
        demand(waits ? cuStreamSynchronize(stream) : 0);
        for (u32 k = 0; k < COUNT; ++k) {
            if (host[k] != k) {
                return WRONG;
            }
        }
        return RIGHT;
    }
};

using Change = std::function<void(Program&)>;

Change running(const char* kernel, u64 knob, const char* order = "forward") {
    return [=](Program& program) {
        setenv("STANDIN_WARP_ORDER", order, 1);
        program.kernel = kernel;
        program.knob = knob;
    };
}

Change first(Change step) {
    return [=](Program& program) { program.before_launch = step; };
}

struct Case {
    const char* what;
    int expected;
    Change change;
};

const Case CASES[] = {
    {"a plain kernel", RIGHT, running("number", 0)},
    {"an aligned vector", RIGHT, running("number_in_vectors", 0)},
    {"a barrier", RIGHT, running("number_after_barrier", 0)},
    {"a shuffle", RIGHT, running("number_by_shuffles", 0, "reverse")},
    {"shared memory, backwards", RIGHT, running("number_through_shared", 0, "reverse")},
    {"a division beyond 32 bits", RIGHT, running("number_by_wide_division", 0)},
    {"a missing barrier, in the order that hides it", RIGHT, running("number_through_shared", 1)},
    {"a missing barrier", WRONG, running("number_through_shared", 1, "reverse")},
    {"a write past the end", SIGSEGV, running("number", 1)},
    {"a misaligned vector", SIGILL, running("number_in_vectors", 1)},
    {"a divergent barrier", REFUSED, running("number_after_barrier", 1)},
    {"a divergent shuffle", REFUSED, running("number_by_shuffles", 1)},
    {"a write past shared memory", SIGSEGV,
     [](Program& program) {
         program.kernel = "number_through_shared";
         program.shared_bytes -= 16;
     }},
    {"an element that is never written", WRONG, [](Program& program) { program.threads = COUNT - 1; }},
    {"a missing wait", WRONG, [](Program& program) { program.waits = false; }},
    {"a block beyond its launch bounds", REFUSED, [](Program& program) { program.threads = COUNT + 1; }},
    {"an oversized grid", REFUSED, [](Program& program) { program.grid.y = 65536; }},
    {"too much shared memory", REFUSED, [](Program& program) { program.shared_bytes = (48 << 10) + 1; }},
    {"a kernel that the PTX lacks", REFUSED, [](Program& program) { program.name_in_ptx = "other"; }},
    {"stale parameters in the PTX", REFUSED, [](Program& program) { program.bytes_in_ptx = 8; }},
    {"the wrong parameters from the host", REFUSED, [](Program& program) { program.bytes_passed = 8; }},
    {"a host read of device memory", SIGSEGV, first([](Program& program) {
         u32 word;
         demand(cuMemcpyDtoHAsync_v2(&word, program.data, sizeof word, program.stream));
         demand(cuStreamSynchronize(program.stream));
         program.knob = *static_cast<volatile u32*>(program.data) - word;
     })},
    {"a use after a free", SIGSEGV, first([](Program& program) { cuMemFreeAsync(program.data, program.stream); })},
    {"another device's memory", SIGSEGV, first([](Program& program) { program.bind(1); })},
    {"a thread without a context", REFUSED,
     first([](Program& program) { std::thread([&] { demand(cuStreamSynchronize(program.stream)); }).join(); })},
    {"more memory than there is", REFUSED, first([](Program& program) {
         demand(cuMemAllocFromPoolAsync(&program.data, 1 << 20, program.stream, program.stream));
     })},
};

} // namespace

int main() {
    setenv("STANDIN_DEVICES", "2", 1);
    setenv("STANDIN_MEMORY", "1000000", 1);
    rlimit no_core_files = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);
    int failures = 0;
    for (const Case& each : CASES) {
        pid_t child = fork();
        if (child == 0) {
            Program program;
            each.change(program);
            std::_Exit(program.run());
        }
        int status;
        waitpid(child, &status, 0);
        int outcome = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
        std::printf("%s: %s (%d)\n", outcome == each.expected ? "ok" : "FAILED", each.what, outcome);
        failures += outcome != each.expected;
    }
    return failures != 0;
}

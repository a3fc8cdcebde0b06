// The part of CUDA's driver API that the backend calls, running the kernels' own sources on the host.
//
// It is as strict as a GPU is allowed to be: no work runs until something waits for it. Its settings are:
//   STANDIN_DEVICES     the number of devices (1)
//   STANDIN_MEMORY      each one's bytes (4 GiB)
//   STANDIN_CAPABILITY  their compute capability, times ten (90)
//   STANDIN_WARP_ORDER  `reverse` runs blocks, warps and lanes from last to first
//   STANDIN_TRACE       if set, each kernel is named as it starts, which shows the one that crashed

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>

#include "block.h"
#include "memory.h"

namespace {

using namespace standin;

enum Status {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
};

constexpr size_t MOST_PARAMETER_BYTES = 4096;
constexpr size_t DEFAULT_SHARED_BYTES = 48 << 10;

// Few, so that small arrays already reach the code that splits work between blocks.
constexpr int MULTIPROCESSORS = 4;

// A device is also its one context, stream and memory pool.
struct Device {
    Memory memory;
    std::deque<std::function<bool()>> queue = {};
    uint64_t finished = 0;
    bool failed = false;
};

struct Kernel {
    Body body;
    size_t parameter_bytes;
};

struct Module {
    Device* device;
    std::string ptx;
};

struct Function {
    Device* device;
    std::string name;
    Kernel kernel;
    size_t most_threads;
    size_t most_shared_bytes;
};

// The number of jobs that its device will have finished when the event happens.
struct Event {
    Device* device;
    uint64_t jobs;
};

// Nothing here is ever destroyed, since other threads may still call while the process exits.
std::mutex driver_lock;
std::vector<Device*>* devices;
auto& pinned = *new std::map<uintptr_t, size_t>;
thread_local Device* current;

std::map<std::string, Kernel>& kernels() {
    static auto& known = *new std::map<std::string, Kernel>;
    return known;
}

size_t setting(const char* name, size_t otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoull(value) : otherwise;
}

size_t capability() {
    return setting("STANDIN_CAPABILITY", 90);
}

// What a block may ask for on Turing, on an A100, on an H100, and on the others.
size_t most_shared_bytes() {
    return (capability() == 75 ? 64 : capability() == 80 ? 163 : capability() == 90 ? 227 : 99) << 10;
}

Status refuse(Status status, const std::string& why) {
    std::fprintf(stderr, "stand-in CUDA driver: %s\n", why.c_str());
    return status;
}

template <typename Work>
Status on_ordinal(int ordinal, Work work) {
    std::lock_guard guard(driver_lock);
    if (devices == nullptr) {
        return NOT_INITIALIZED;
    }
    return size_t(ordinal) < devices->size() ? work(*(*devices)[ordinal]) : INVALID_DEVICE;
}

// Runs `work` if the calling thread's context is that of `owner`, and no kernel has failed in it.
template <typename Work>
Status in_context(const Device* owner, Work work) {
    std::lock_guard guard(driver_lock);
    if (current == nullptr) {
        return refuse(INVALID_CONTEXT, "this thread has no context");
    }
    if (owner != current) {
        return refuse(INVALID_HANDLE, "a handle belongs to another context");
    }
    return current->failed ? LAUNCH_FAILED : work();
}

Status run_until(uint64_t jobs) {
    if (current->finished >= jobs) {
        return SUCCESS;
    }
    while (current->finished < jobs && !current->failed) {
        current->failed = !current->queue.front()();
        current->queue.pop_front();
        ++current->finished;
    }
    current->memory.close_all();
    return current->failed ? LAUNCH_FAILED : SUCCESS;
}

Status enqueue(std::function<bool()> job) {
    current->queue.push_back(std::move(job));
    return SUCCESS;
}

bool open_for_copy(uintptr_t address, size_t bytes) {
    bool inside = current->memory.open(address, bytes);
    if (!inside) {
        refuse(LAUNCH_FAILED, "a copy reaches outside its block of device memory");
    }
    return inside;
}

bool is_pinned(const void* host) {
    auto following = pinned.upper_bound(reinterpret_cast<uintptr_t>(host));
    return following != pinned.begin() &&
           reinterpret_cast<uintptr_t>(host) - std::prev(following)->first < std::prev(following)->second;
}

// The number that follows `marker` in `text`, or zero.
size_t number_after(const std::string& text, const std::string& marker) {
    size_t place = text.find(marker);
    return place == std::string::npos ? 0 : std::stoull(text.substr(place + marker.size(), 20));
}

Status check_launch(const Function& function, dim3 grid, dim3 block, size_t shared_bytes, size_t parameter_bytes) {
    size_t threads = size_t(block.x) * block.y * block.z;
    if (threads == 0 || threads > function.most_threads || threads > MOST_THREADS || block.z > 64) {
        return refuse(INVALID_VALUE, function.name + " cannot have " + std::to_string(threads) + " threads in a block");
    }
    if (grid.x == 0 || grid.y == 0 || grid.z == 0 || grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535) {
        return refuse(INVALID_VALUE, function.name + " has an empty or oversized grid");
    }
    if (shared_bytes > function.most_shared_bytes) {
        return refuse(INVALID_VALUE, function.name + " asks for too much shared memory");
    }
    if (parameter_bytes != function.kernel.parameter_bytes) {
        return refuse(INVALID_VALUE, function.name + " takes " + std::to_string(function.kernel.parameter_bytes) +
                                         " bytes of parameters, not " + std::to_string(parameter_bytes));
    }
    return SUCCESS;
}

bool run_grid(const Function& function, dim3 grid, dim3 block, size_t shared_bytes, const std::vector<char>& bytes) {
    static const char* const order = std::getenv("STANDIN_WARP_ORDER");
    static const bool reversed = order != nullptr && std::strcmp(order, "reverse") == 0;
    static const bool traced = std::getenv("STANDIN_TRACE") != nullptr;
    if (traced) {
        std::fprintf(stderr, "%s<<<(%u, %u, %u), (%u, %u, %u), %zu>>>\n", function.name.c_str(), grid.x, grid.y, grid.z,
                     block.x, block.y, block.z, shared_bytes);
    }
    current->memory.open_named(bytes.data(), bytes.size());
    gridDim = grid;
    blockDim = block;
    size_t count = size_t(grid.x) * grid.y * grid.z;
    for (size_t turn = 0; turn < count; ++turn) {
        size_t number = reversed ? count - 1 - turn : turn;
        blockIdx = {unsigned(number % grid.x), unsigned(number / grid.x % grid.y), unsigned(number / grid.x / grid.y)};
        std::string fault = run_block(function.kernel.body, bytes.data(), shared_bytes, reversed);
        if (!fault.empty()) {
            refuse(LAUNCH_FAILED, "in " + function.name + ", " + fault);
            return false;
        }
    }
    return true;
}

} // namespace

bool standin::register_kernel(const char* name, Body body, size_t parameter_bytes) {
    if (!kernels().emplace(name, Kernel{body, parameter_bytes}).second) {
        refuse(INVALID_VALUE, std::string("two kernels are named ") + name);
        std::abort();
    }
    return true;
}

#define EXPORT extern "C" __attribute__((visibility("default"))) Status

// Not one of CUDA's: it lets a test see whether anything has waited for the calling thread's device.
EXPORT standin_finished_jobs(uint64_t* jobs) {
    return in_context(current, [&] {
        *jobs = current->finished;
        return SUCCESS;
    });
}

EXPORT cuInit(unsigned) {
    std::lock_guard guard(driver_lock);
    if (devices == nullptr) {
        devices = new std::vector<Device*>(setting("STANDIN_DEVICES", 1));
        for (Device*& device : *devices) {
            device = new Device{Memory(setting("STANDIN_MEMORY", size_t(4) << 30))};
        }
    }
    return devices->empty() ? NO_DEVICE : SUCCESS;
}

EXPORT cuDriverGetVersion(int* version) {
    *version = 12000;
    return SUCCESS;
}

EXPORT cuDeviceGetCount(int* count) {
    return on_ordinal(0, [&](Device&) {
        *count = devices->size();
        return SUCCESS;
    });
}

EXPORT cuDeviceGet(int* device, int ordinal) {
    return on_ordinal(ordinal, [&](Device&) {
        *device = ordinal;
        return SUCCESS;
    });
}

EXPORT cuDeviceGetName(char* name, int length, int ordinal) {
    return on_ordinal(ordinal, [&](Device&) {
        std::snprintf(name, length, "emulated GPU");
        return SUCCESS;
    });
}

EXPORT cuDeviceGetAttribute(int* value, int attribute, int ordinal) {
    enum { MULTIPROCESSOR_COUNT = 16, MAJOR = 75, MINOR = 76, MOST_SHARED_BYTES = 97, MEMORY_POOLS_SUPPORTED = 115 };
    return on_ordinal(ordinal, [&](Device&) {
        const std::map<int, int> attributes = {{MULTIPROCESSOR_COUNT, MULTIPROCESSORS},
                                               {MAJOR, capability() / 10},
                                               {MINOR, capability() % 10},
                                               {MOST_SHARED_BYTES, most_shared_bytes()},
                                               {MEMORY_POOLS_SUPPORTED, 1}};
        if (attributes.count(attribute) == 0) {
            return refuse(INVALID_VALUE, "attribute " + std::to_string(attribute) + " is not emulated");
        }
        *value = attributes.at(attribute);
        return SUCCESS;
    });
}

EXPORT cuDevicePrimaryCtxRetain(Device** context, int ordinal) {
    return on_ordinal(ordinal, [&](Device& device) {
        *context = &device;
        return SUCCESS;
    });
}

EXPORT cuDeviceGetDefaultMemPool(Device** pool, int ordinal) {
    return cuDevicePrimaryCtxRetain(pool, ordinal);
}

EXPORT cuCtxSetCurrent(Device* context) {
    current = context;
    return SUCCESS;
}

EXPORT cuMemPoolSetAttribute(Device* pool, int, void*) {
    return in_context(pool, [] { return SUCCESS; });
}

// What the pool has reserved is what is in use.
EXPORT cuMemPoolGetAttribute(Device* pool, int attribute, uint64_t* value) {
    enum { RESERVED_MEM_CURRENT = 5, USED_MEM_CURRENT = 7 };
    return in_context(pool, [&] {
        if (attribute != RESERVED_MEM_CURRENT && attribute != USED_MEM_CURRENT) {
            return refuse(INVALID_VALUE, "pool attribute " + std::to_string(attribute) + " is not emulated");
        }
        *value = pool->memory.used;
        return SUCCESS;
    });
}

// The pool keeps nothing, so it has nothing to trim.
EXPORT cuMemPoolTrimTo(Device* pool, size_t) {
    return in_context(pool, [] { return SUCCESS; });
}

EXPORT cuStreamCreate(Device** stream, unsigned) {
    return in_context(current, [&] {
        *stream = current;
        return SUCCESS;
    });
}

EXPORT cuStreamSynchronize(Device* stream) {
    return in_context(stream, [] { return run_until(current->finished + current->queue.size()); });
}

EXPORT cuEventCreate(Event** event, unsigned) {
    return in_context(current, [&] {
        *event = new Event{current, 0};
        return SUCCESS;
    });
}

EXPORT cuEventRecord(Event* event, Device* stream) {
    return in_context(event->device == stream ? stream : nullptr, [&] {
        event->jobs = current->finished + current->queue.size();
        return SUCCESS;
    });
}

EXPORT cuEventSynchronize(Event* event) {
    return in_context(event->device, [&] { return run_until(event->jobs); });
}

EXPORT cuEventDestroy_v2(Event* event) {
    return in_context(event->device, [&] {
        delete event;
        return SUCCESS;
    });
}

EXPORT cuMemGetInfo_v2(size_t* free, size_t* total) {
    return in_context(current, [&] {
        *free = current->memory.capacity - current->memory.used;
        *total = current->memory.capacity;
        return SUCCESS;
    });
}

EXPORT cuMemAllocFromPoolAsync(uintptr_t* address, size_t bytes, Device* pool, Device* stream) {
    return in_context(stream, [&] {
        if (pool != stream) {
            return refuse(INVALID_VALUE, "the pool is another device's");
        }
        if (bytes == 0) {
            return refuse(INVALID_VALUE, "an allocation of no bytes");
        }
        *address = current->memory.allocate(bytes);
        return *address != 0 ? SUCCESS : OUT_OF_MEMORY;
    });
}

EXPORT cuMemFreeAsync(uintptr_t address, Device* stream) {
    return in_context(stream, [&] {
        if (!current->memory.retire(address)) {
            return refuse(INVALID_VALUE, "a free of what is not a live block");
        }
        return enqueue([=] {
            current->memory.release(address);
            return true;
        });
    });
}

EXPORT cuMemHostAlloc(void** host, size_t bytes, unsigned) {
    return in_context(current, [&] {
        *host = std::aligned_alloc(PAGE, round_up(bytes, PAGE));
        pinned[reinterpret_cast<uintptr_t>(*host)] = bytes;
        return SUCCESS;
    });
}

// Pinned memory is read only when the stream comes to the copy. For other memory the stream stalls.
EXPORT cuMemcpyHtoDAsync_v2(uintptr_t target, const void* source, size_t bytes, Device* stream) {
    return in_context(stream, [&] {
        enqueue([=] {
            if (!open_for_copy(target, bytes)) {
                return false;
            }
            std::memcpy(reinterpret_cast<void*>(target), source, bytes);
            current->memory.note_pointers(target, source, bytes);
            return true;
        });
        return is_pinned(source) ? SUCCESS : run_until(current->finished + current->queue.size());
    });
}

EXPORT cuMemcpyDtoHAsync_v2(void* target, uintptr_t source, size_t bytes, Device* stream) {
    return in_context(stream, [&] {
        return enqueue([=] {
            if (!open_for_copy(source, bytes)) {
                return false;
            }
            std::memcpy(target, reinterpret_cast<const void*>(source), bytes);
            return true;
        });
    });
}

EXPORT cuModuleLoadData(Module** module, const char* ptx) {
    return in_context(current, [&] {
        size_t target = number_after(ptx, ".target sm_");
        if (target == 0 || target > capability() || std::strstr(ptx, ".version 8.0\n") == nullptr) {
            return refuse(INVALID_PTX, "a module is not PTX 8.0 for this device");
        }
        // A real driver puts the code in the device's memory.
        if (current->memory.used == current->memory.capacity) {
            return OUT_OF_MEMORY;
        }
        *module = new Module{current, ptx};
        return SUCCESS;
    });
}

EXPORT cuModuleGetFunction(Function** function, Module* module, const char* c_name) {
    return in_context(module->device, [&] {
        std::string name = c_name;
        size_t entry = module->ptx.find(".entry " + name + "(");
        if (entry == std::string::npos || kernels().count(name) == 0) {
            return refuse(NOT_FOUND, name + " is not in both the PTX and the sources");
        }
        std::string header = module->ptx.substr(entry, module->ptx.find('{', entry) - entry);
        size_t parameter_bytes = number_after(header, name + "_param_0[");
        if (parameter_bytes != kernels().at(name).parameter_bytes || parameter_bytes > MOST_PARAMETER_BYTES) {
            return refuse(INVALID_PTX,
                          name + " has " + std::to_string(parameter_bytes) + " bytes of parameters in PTX");
        }
        size_t most_threads = number_after(header, ".maxntid ");
        *function = new Function{current, name, kernels().at(name), most_threads, DEFAULT_SHARED_BYTES};
        return SUCCESS;
    });
}

EXPORT cuFuncSetAttribute(Function* function, int attribute, int value) {
    enum { MAX_DYNAMIC_SHARED_SIZE_BYTES = 8 };
    return in_context(function->device, [&] {
        if (attribute != MAX_DYNAMIC_SHARED_SIZE_BYTES || size_t(value) > most_shared_bytes()) {
            return refuse(INVALID_VALUE, function->name + " cannot have this attribute");
        }
        function->most_shared_bytes = value;
        return SUCCESS;
    });
}

// Only the buffer-and-size form is taken, since only it tells the size of the caller's parameters.
EXPORT cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, Device* stream, void** list,
                      const uintptr_t* extra) {
    enum { END = 0, BUFFER_POINTER = 1, BUFFER_SIZE = 2 };
    return in_context(function->device == stream ? stream : nullptr, [&] {
        if (list != nullptr || extra[0] != BUFFER_POINTER || extra[2] != BUFFER_SIZE || extra[4] != END) {
            return refuse(INVALID_VALUE, function->name + " was not launched with a buffer and its size");
        }
        const char* buffer = reinterpret_cast<const char*>(extra[1]);
        std::vector<char> bytes(buffer, buffer + *reinterpret_cast<const size_t*>(extra[3]));
        dim3 grid = {grid_x, grid_y, grid_z};
        dim3 block = {block_x, block_y, block_z};
        if (Status status = check_launch(*function, grid, block, shared_bytes, bytes.size())) {
            return status;
        }
        return enqueue([=] { return run_grid(*function, grid, block, shared_bytes, bytes); });
    });
}

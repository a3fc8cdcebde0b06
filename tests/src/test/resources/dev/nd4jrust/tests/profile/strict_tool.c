/* A Kokkos tool that prints each event, and aborts on any that breaks the interface's rules or a stock tool. */

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 1 << 16 };

typedef struct {
    char name[64];
} Space;

typedef struct {
    void (*fence)(uint32_t);
    void (*padding[31])(void);
} Actions;

typedef struct {
    const void *address;
    uint64_t bytes;
    char label[64];
} Block;

static enum { LOADED, INITIALISED, CONFIGURED, PROVIDED, RUNNING, FINALISED } stage;
static atomic_bool busy;
static void (*fence)(uint32_t);
static const char *open_kernel;
static uint64_t last_kernel = 1000;
static bool copying;
static int regions;
static Block blocks[MOST_BLOCKS];
static int block_count;

static void require(bool holds, const char *rule) {
    if (!holds) {
        fprintf(stderr, "strict tool: %s\n", rule);
        abort();
    }
}

static void enter(unsigned expected_stage) {
    require(!atomic_exchange(&busy, true), "calls must not overlap");
    require(stage == expected_stage, "calls must come in Kokkos's order");
}

static void leave(void) {
    fflush(stdout);
    atomic_store(&busy, false);
}

static const char *checked(const Space *space) {
    require(!strcmp(space->name, "Host") || !strcmp(space->name, "Cuda"), "a space must be Host or Cuda");
    return space->name;
}

void kokkosp_init_library(int sequence, uint64_t version, uint32_t devices, void *device_info) {
    enter(LOADED);
    require(sequence == 0 && version >= 20150628 && devices == 0 && !device_info, "init has wrong arguments");
    stage = INITIALISED;
    leave();
}

void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing) {
    enter(INITIALISED);
    require(count == 1 && *requires_global_fencing, "fencing must be the default");
    stage = CONFIGURED;
    leave();
}

void kokkosp_provide_tool_programming_interface(uint32_t count, Actions actions) {
    enter(CONFIGURED);
    require(count == 1 && actions.fence, "a fence must be provided");
    fence = actions.fence;
    stage = PROVIDED;
    leave();
}

void kokkosp_parse_args(int count, char **arguments) {
    enter(PROVIDED);
    require(count >= 1 && !arguments[count], "argv must start with the program and end with null");
    for (int index = 1; index < count; index++) {
        printf("argument %s\n", arguments[index]);
    }
    stage = RUNNING;
    leave();
}

void kokkosp_finalize_library(void) {
    enter(RUNNING);
    require(!open_kernel && !copying && regions == 0, "nothing may be open at the end");
    puts("finalize");
    stage = FINALISED;
    leave();
}

static void begin(const char *kind, const char *name, uint32_t device, uint64_t *id) {
    enter(RUNNING);
    require(!open_kernel && *name, "kernels must have names, and not overlap");
    fence(device);
    open_kernel = kind;
    *id = ++last_kernel;
    printf("%s %s on %" PRIu32 ":%" PRIu32 "\n", kind, name, device >> 24, device >> 17 & 127);
    leave();
}

static void end(const char *kind, uint64_t id) {
    enter(RUNNING);
    require(open_kernel && !strcmp(open_kernel, kind) && id == last_kernel, "an end must match its begin");
    open_kernel = NULL;
    leave();
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id) {
    begin("for", name, device, id);
}

void kokkosp_end_parallel_for(uint64_t id) {
    end("for", id);
}

void kokkosp_begin_parallel_reduce(const char *name, uint32_t device, uint64_t *id) {
    begin("reduce", name, device, id);
}

void kokkosp_end_parallel_reduce(uint64_t id) {
    end("reduce", id);
}

void kokkosp_begin_parallel_scan(const char *name, uint32_t device, uint64_t *id) {
    begin("scan", name, device, id);
}

void kokkosp_end_parallel_scan(uint64_t id) {
    end("scan", id);
}

void kokkosp_push_profile_region(const char *name) {
    enter(RUNNING);
    require(!open_kernel && !copying && *name, "a region must have a name, and start between kernels");
    regions++;
    printf("push %s\n", name);
    leave();
}

void kokkosp_pop_profile_region(void) {
    enter(RUNNING);
    require(!open_kernel && !copying && regions-- > 0, "a region must be open, and end between kernels");
    puts("pop");
    leave();
}

static Block *find(const void *address) {
    for (int index = 0; index < block_count; index++) {
        if (blocks[index].address == address) {
            return &blocks[index];
        }
    }
    return NULL;
}

void kokkosp_allocate_data(Space space, const char *label, const void *address, uint64_t bytes) {
    enter(RUNNING);
    require(address && !find(address) && block_count < MOST_BLOCKS, "an address must not be allocated twice");
    Block *block = &blocks[block_count++];
    *block = (Block){.address = address, .bytes = bytes};
    snprintf(block->label, sizeof block->label, "%s", label);
    printf("allocate %s %" PRIu64 " %s\n", checked(&space), bytes, label);
    leave();
}

void kokkosp_deallocate_data(Space space, const char *label, const void *address, uint64_t bytes) {
    enter(RUNNING);
    Block *block = find(address);
    require(block && block->bytes == bytes && !strcmp(block->label, label), "a free must match an allocation");
    *block = blocks[--block_count];
    printf("deallocate %s %" PRIu64 " %s\n", checked(&space), bytes, label);
    leave();
}

void kokkosp_begin_deep_copy(Space to, const char *to_label, const void *target, Space from, const char *from_label,
                             const void *source, uint64_t bytes) {
    enter(RUNNING);
    require(!open_kernel && !copying, "a copy must start between kernels");
    require(*to_label && *from_label && (bytes == 0 || (target && source)), "a copy must name both its ends");
    copying = true;
    printf("copy %" PRIu64 " from %s to %s\n", bytes, checked(&from), checked(&to));
    leave();
}

void kokkosp_end_deep_copy(void) {
    enter(RUNNING);
    require(!open_kernel && copying, "a copy's end must match its begin");
    copying = false;
    leave();
}

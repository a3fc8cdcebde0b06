// The functions that a JVM built for glibc calls and musl lacks. With these, musl's loader runs such a JVM, and the
// process has musl as its only C library.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

int __pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) {
    return pthread_key_create(key, destructor);
}

void* __rawmemchr(const void* start, int byte) {
    return memchr(start, byte, (size_t) -1 / 2);
}

cpu_set_t* __sched_cpualloc(size_t count) {
    return CPU_ALLOC(count);
}

void __sched_cpufree(cpu_set_t* set) {
    CPU_FREE(set);
}

char* __strdup(const char* text) {
    return strdup(text);
}

char* __strtok_r(char* text, const char* separators, char** rest) {
    return strtok_r(text, separators, rest);
}

void* dlvsym(void* library, const char* name, const char* version) {
    (void) version;
    return dlsym(library, name);
}

// `install` renames the JVM's malloc_trim to this, so that other libraries lack it, as they do on Alpine.
int malloc_noop(size_t padding) {
    (void) padding;
    return 0;
}

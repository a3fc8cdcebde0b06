// What JavaCPP's native library calls and musl lacks. The build puts this file before JavaCPP's source.

#include <dlfcn.h>
#include <stddef.h>

// musl gives free memory back unasked, so there is never any to trim.
extern "C" __attribute__((visibility("default"))) int malloc_trim(size_t) {
    return 0;
}

// Where libstdc++ is installed, JavaCPP's library for glibc loads too, and its first call of malloc_trim would end the
// JVM. musl binds that call to the function above once this library's symbols are global.
__attribute__((constructor)) static void share_malloc_trim() {
    Dl_info self;
    if (dladdr(reinterpret_cast<void*>(share_malloc_trim), &self) != 0) {
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
    }
}

// What JavaCPP's native library uses, and musl or LLVM's libc++ lacks. The build puts this before JavaCPP's source.

#include <dlfcn.h>
#include <stddef.h>

#include <string>

// JavaCPP measures its UTF-16 strings with this.
template <>
struct std::char_traits<unsigned short> {
    static size_t length(const unsigned short* text) {
        return std::char_traits<char16_t>::length(reinterpret_cast<const char16_t*>(text));
    }
};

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

package dev.nd4jrust.nativeops;

import java.io.File;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.RustMemory;

/** A file that is mapped for reading and writing. Callers hold two words: its address and its handle. */
final class MappedFile {
    private final long mapping;

    private MappedFile(long mapping) {
        this.mapping = mapping;
    }

    static LongPointer map(String path, long bytes) {
        long size = new File(path).length();
        if (bytes < 1 || bytes > size) {
            throw new IllegalArgumentException("cannot map " + bytes + " bytes of " + path + ", which has " + size);
        }
        long mapping = RustMemory.map(path);
        return new LongPointer(RustMemory.mappedAddress(mapping), Handles.add(new MappedFile(mapping)).address());
    }

    static void unmap(LongPointer words) {
        Pointer handle = CallerMemory.pointers(words, 2, "the mapping")[1];
        Handles.get(handle, MappedFile.class);
        RustMemory.unmap(Handles.remove(handle, MappedFile.class).mapping);
    }
}

package org.nd4j.nativeblas;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import org.bytedeco.javacpp.Loader;

/**
 * Gives JavaCPP, which nd4j-api needs, the jar's build of its native library for musl. JavaCPP's own needs libstdc++,
 * which Alpine does not install, and on arm64 also glibc.
 */
final class JavaCppOnMusl {
    private static final String NAME = "jnijavacpp";

    private JavaCppOnMusl() {
    }

    /** JavaCPP keeps quiet when its own library fails to load, and its methods bind to any that has them. */
    static void load() {
        try {
            URL[] library = {RustLibrary.load(NAME).toUri().toURL()};
            // Now that it is loaded, this only stops JavaCPP from looking for another.
            Loader.loadLibrary(Loader.class, library, NAME);
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package org.nd4j.nativeblas;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.Path;
import org.bytedeco.javacpp.Loader;

/**
 * Gives JavaCPP, which nd4j-api needs, its native library where it must not find one itself: without a safe cache, and
 * on musl. There this jar has a build of it, since JavaCPP's own needs libstdc++, and on arm64 also glibc.
 */
final class JavaCppLibrary {
    private static final String NAME = "jnijavacpp";

    /** Also the monitor under which it is changed, and which all class loaders share: literals are interned. */
    private static final String SWITCH = "org.bytedeco.javacpp.loadLibraries";

    private JavaCppLibrary() {
    }

    static void load() {
        String folder = Platform.isMusl() ? RustLibrary.RESOURCES : "org/bytedeco/javacpp/";
        synchronized (SWITCH) {
            initialiseWithoutLibrary();
            RustLibrary.load(folder, NAME, JavaCppLibrary::handOver);
        }
    }

    /** Left alone, the initialiser of JavaCPP's loader would load the library through the cache. */
    private static void initialiseWithoutLibrary() {
        String before = System.setProperty(SWITCH, "false");
        try {
            Loader.getPlatform();
        } finally {
            if (before == null) {
                System.clearProperty(SWITCH);
            } else {
                System.setProperty(SWITCH, before);
            }
        }
    }

    /** JavaCPP loads the file where it lies, and from then on loads no other of that name. */
    private static void handOver(Path file) {
        try {
            Loader.loadLibrary(Loader.class, new URL[] {file.toUri().toURL()}, NAME);
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        } catch (UnsatisfiedLinkError e) {
            // JavaCPP went on to search the library path. What was wrong with this file is the cause.
            throw e.getCause() instanceof UnsatisfiedLinkError ? (UnsatisfiedLinkError) e.getCause() : e;
        }
    }
}

package org.nd4j.nativeblas;

import dev.nd4jrust.memory.NativeHeap;
import dev.nd4jrust.profile.WholeRun;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Loads the native library: from {@code java.library.path} if it is there, else from this jar. It needs nothing but the
 * JDK, so that the jar can report on itself.
 */
public final class RustLibrary {
    private static final String NAME = "nd4jrust";
    private static final List<String> PASSED_OVER = new ArrayList<>();

    private static Path file;
    private static volatile boolean pinned;

    private RustLibrary() {
    }

    /**
     * Loads the library, unless it is already loaded.
     *
     * @throws UnsatisfiedLinkError if there is none for this platform, or it cannot be loaded
     */
    public static void load() {
        loadOnce();
        // Not under the lock, for which another thread may be waiting in RustMemory's initialiser.
        if (!pinned) {
            // The library's reference to a class also keeps the JVM from unloading it under its own threads.
            RustMemory.setOwner(NativeHeap.class);
            pinned = true;
        }
    }

    /** Returns the file from which the library was loaded, or null if it is not loaded. */
    public static synchronized Path file() {
        return file;
    }

    /** Returns a sentence for each file or folder that the loader could not use. */
    public static synchronized List<String> passedOver() {
        return List.copyOf(PASSED_OVER);
    }

    private static synchronized void loadOnce() {
        if (file != null) {
            return;
        }
        PASSED_OVER.clear();
        // An interruption would close the channels through which the library is unpacked.
        boolean interrupted = Thread.interrupted();
        try {
            JavaCppCache.choose(PASSED_OVER);
            if (Platform.isMusl() && RustLibrary.class.getResource("/org/bytedeco/javacpp/Loader.class") != null) {
                JavaCppOnMusl.load();
            }
            file = load(NAME);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        WholeRun.start();
    }

    /** Loads the library of a name, and returns its file. */
    static Path load(String name) {
        String fileName = System.mapLibraryName(name);
        Path installed = loadFromLibraryPath(fileName);
        return installed != null ? installed : loadFromJar(fileName);
    }

    /**
     * Unlike {@link System#loadLibrary}, this leaves out the working directory. The JVM puts that on the path by itself
     * on Windows and macOS, and for an empty entry of {@code LD_LIBRARY_PATH}.
     */
    private static Path loadFromLibraryPath(String fileName) {
        for (String folder : System.getProperty("java.library.path", "").split(File.pathSeparator)) {
            File candidate = new File(folder, fileName);
            if (folder.isEmpty() || folder.equals(".") || !candidate.isFile()) {
                continue;
            }
            try {
                Path library = candidate.toPath().toRealPath();
                Ownership.requireClosedToStrangers(candidate.toPath().getParent(), library.getParent(), library);
                System.load(library.toString());
                return library;
            } catch (IOException | UnsatisfiedLinkError e) {
                PASSED_OVER.add(candidate + ": " + reason(e));
            }
        }
        return null;
    }

    private static Path loadFromJar(String fileName) {
        String resource = Platform.name() + "/" + fileName;
        URL library = RustLibrary.class.getResource(resource);
        if (library == null) {
            throw failure("The nd4j-rust jar holds no native library for " + Platform.name()
                    + ", and java.library.path has no usable " + fileName + ".");
        }
        URL digest = RustLibrary.class.getResource(resource + ".sha256");
        for (Path place : PrivateFolders.places()) {
            try {
                return loadCopy(new LibraryCache(PrivateFolders.openIn(place), library, digest), fileName);
            } catch (IOException e) {
                PASSED_OVER.add(place + ": " + reason(e));
            }
        }
        throw failure("nd4j-rust has no place to unpack " + fileName + ". Set -D" + PrivateFolders.SETTING
                + " to a writable folder that is not mounted noexec, and that you trust other users to leave alone.");
    }

    /** The JVM gives a file to one class loader only, so each further one takes the next copy. */
    private static Path loadCopy(LibraryCache cache, String fileName) throws IOException {
        for (int number = 1; ; number++) {
            Path copy = cache.copy(number == 1 ? fileName : number + "-" + fileName);
            try {
                System.load(copy.toString());
                return copy;
            } catch (UnsatisfiedLinkError e) {
                if (!String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).endsWith("in another classloader")) {
                    throw failure("nd4j-rust cannot load its library for " + Platform.name() + ": " + e.getMessage());
                }
            }
        }
    }

    /** The message of one of the JDK's file exceptions is often only a path: its class tells what went wrong. */
    static String reason(Throwable failure) {
        return failure.getClass() == IOException.class ? failure.getMessage() : failure.toString();
    }

    private static UnsatisfiedLinkError failure(String message) {
        StringBuilder text = new StringBuilder(message);
        for (String reason : PASSED_OVER) {
            text.append(System.lineSeparator()).append("    ").append(reason);
        }
        return new UnsatisfiedLinkError(text.toString());
    }
}

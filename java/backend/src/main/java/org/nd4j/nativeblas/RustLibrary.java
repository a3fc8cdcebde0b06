package org.nd4j.nativeblas;

import dev.nd4jrust.memory.NativeHeap;
import dev.nd4jrust.profile.WholeRun;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Loads the native library: from {@code java.library.path} if it is there, else from this jar. It needs nothing but the
 * JDK, so that the jar can report on itself.
 */
public final class RustLibrary {
    /** The jar's folder that holds a folder of libraries for each platform. */
    static final String RESOURCES = "org/nd4j/nativeblas/";

    private static final ClassLoader CLASS_LOADER = RustLibrary.class.getClassLoader();
    private static final Set<String> PASSED_OVER = new LinkedHashSet<>();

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
            boolean javaCppLoadsItself = JavaCppCache.choose() && !Platform.isMusl();
            if (!javaCppLoadsItself && CLASS_LOADER.getResource("org/bytedeco/javacpp/Loader.class") != null) {
                JavaCppLibrary.load();
            }
            file = load(RESOURCES, "nd4jrust", library -> System.load(library.toString()));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        WholeRun.start();
    }

    /** Gives the linker the library of a name, whose platforms are in a folder of resources. Returns its file. */
    static Path load(String resources, String name, Consumer<Path> linker) {
        String fileName = System.mapLibraryName(name);
        Path installed = loadFromLibraryPath(fileName, linker);
        return installed != null ? installed : loadFromJar(resources, fileName, linker);
    }

    /**
     * Unlike {@link System#loadLibrary}, this leaves out the working directory. The JVM puts that on the path by itself
     * on Windows and macOS, and for an empty entry of {@code LD_LIBRARY_PATH}.
     */
    private static Path loadFromLibraryPath(String fileName, Consumer<Path> linker) {
        for (String folder : System.getProperty("java.library.path", "").split(File.pathSeparator)) {
            File candidate = new File(folder, fileName);
            if (folder.isEmpty() || folder.equals(".") || !candidate.isFile()) {
                continue;
            }
            try {
                Path library = candidate.toPath().toRealPath();
                Ownership.requireClosedToStrangers(candidate.toPath().getParent(), library.getParent(), library);
                linker.accept(library);
                return library;
            } catch (IOException | UnsatisfiedLinkError e) {
                passOver(candidate.toPath(), e);
            }
        }
        return null;
    }

    private static Path loadFromJar(String resources, String fileName, Consumer<Path> linker) {
        String resource = resources + Platform.name() + "/" + fileName;
        URL library = CLASS_LOADER.getResource(resource);
        if (library == null) {
            throw failure("The class path holds no native library for " + Platform.name()
                    + ", and java.library.path has no usable " + fileName + ".");
        }
        try {
            Path copy = loadCopy(library, CLASS_LOADER.getResource(resource + ".sha256"), fileName, linker);
            if (copy != null) {
                return copy;
            }
        } catch (UnsatisfiedLinkError e) {
            throw failure("nd4j-rust cannot load its library for " + Platform.name() + ": " + e.getMessage());
        }
        throw failure("nd4j-rust has no place to unpack " + fileName + ". Set -D" + PrivateFolders.SETTING
                + " to a writable folder that is not mounted noexec, and that you trust other users to leave alone.");
    }

    /** Prefers any place in which the copy can be kept for the next run. Returns null if no place will do. */
    private static Path loadCopy(URL library, URL digest, String fileName, Consumer<Path> linker) {
        for (Path place : PrivateFolders.places()) {
            try {
                return loadFirstFree(new LibraryCache(PrivateFolders.openIn(place), library, digest), fileName, linker);
            } catch (IOException e) {
                passOver(place, e);
            }
        }
        if (!Ownership.LINUX || PrivateFolders.isChosen()) {
            return null;
        }
        for (Path place : PrivateFolders.places()) {
            try {
                Path copy = NamelessCopy.make(place, library);
                linker.accept(copy);
                return copy;
            } catch (IOException e) {
                passOver(place, e);
            }
        }
        return null;
    }

    /** The JVM gives a file to one class loader only, so each further one takes the next copy. */
    private static Path loadFirstFree(LibraryCache cache, String fileName, Consumer<Path> linker) throws IOException {
        for (int number = 1; ; number++) {
            Path copy = cache.copy(number == 1 ? fileName : number + "-" + fileName);
            try {
                linker.accept(copy);
                return copy;
            } catch (UnsatisfiedLinkError e) {
                if (!String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).endsWith("in another classloader")) {
                    throw e;
                }
            }
        }
    }

    /** The message of one of the JDK's file exceptions is often only a path: its class tells what went wrong. */
    static synchronized void passOver(Path path, Throwable why) {
        PASSED_OVER.add(path + ": " + (why.getClass() == IOException.class ? why.getMessage() : why.toString()));
    }

    private static UnsatisfiedLinkError failure(String message) {
        StringBuilder text = new StringBuilder(message);
        for (String reason : PASSED_OVER) {
            text.append(System.lineSeparator()).append("    ").append(reason);
        }
        return new UnsatisfiedLinkError(text.toString());
    }
}

package org.nd4j.nativeblas;

import dev.nd4jrust.profile.WholeRun;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bytedeco.javacpp.Loader;
import org.slf4j.LoggerFactory;

/** Loads the native library: from {@code java.library.path} if it is there, else from this jar. */
public final class RustLibrary {
    private static final String NAME = "nd4jrust";

    private static boolean loaded;

    private RustLibrary() {
    }

    /**
     * Loads the library, unless it is already loaded.
     *
     * @throws UnsatisfiedLinkError if there is none for this platform, or it cannot be loaded
     */
    public static synchronized void load() {
        if (loaded) {
            return;
        }
        try {
            System.loadLibrary(NAME);
        } catch (UnsatisfiedLinkError notOnLibraryPath) {
            loadFromJar(notOnLibraryPath);
        }
        loaded = true;
        WholeRun.start();
    }

    private static void loadFromJar(UnsatisfiedLinkError notOnLibraryPath) {
        String fileName = System.mapLibraryName(NAME);
        String platform = Loader.Detector.getPlatform();
        URL library = RustLibrary.class.getResource(platform + "/" + fileName);
        if (library == null) {
            throw failure(
                    "The nd4j-rust jar holds no native library for " + platform + ", and java.library.path has no "
                            + "usable " + fileName,
                    notOnLibraryPath);
        }
        URL digest = RustLibrary.class.getResource(platform + "/" + fileName + ".sha256");
        if (digest != null && loadKeptCopy(library, digest, fileName)) {
            return;
        }
        try (InputStream contents = library.openStream()) {
            unpackAndLoad(contents, fileName);
        } catch (IOException e) {
            throw failure("Cannot unpack " + fileName + ": set java.io.tmpdir to a writable folder", e);
        }
    }

    /** Fails if the folder is not private, or if another class loader has that copy: each needs its own. */
    private static boolean loadKeptCopy(URL library, URL digest, String fileName) {
        try {
            System.load(LibraryCache.copyOf(library, digest, fileName).toAbsolutePath().toString());
            return true;
        } catch (IOException | UnsatisfiedLinkError e) {
            LoggerFactory.getLogger(RustLibrary.class).debug("The library is unpacked for this run alone", e);
            return false;
        }
    }

    /** The folder is new and only its owner may enter it, so nobody else can plant or swap the file. */
    private static void unpackAndLoad(InputStream contents, String fileName) throws IOException {
        Path folder = Files.createTempDirectory("nd4j-rust");
        Path library = folder.resolve(fileName);
        folder.toFile().deleteOnExit();
        library.toFile().deleteOnExit();
        Files.copy(contents, library);
        try {
            System.load(library.toAbsolutePath().toString());
        } catch (UnsatisfiedLinkError e) {
            throw failure(
                    "Cannot load " + library + ": " + e.getMessage()
                            + ". If that folder is mounted noexec, set java.io.tmpdir to one that is not",
                    e);
        }
    }

    private static UnsatisfiedLinkError failure(String message, Throwable cause) {
        UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
        error.initCause(cause);
        return error;
    }
}

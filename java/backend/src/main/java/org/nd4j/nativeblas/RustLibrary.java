package org.nd4j.nativeblas;

import dev.nd4jrust.profile.WholeRun;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bytedeco.javacpp.Loader;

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
        String platform = Loader.getPlatform();
        try (InputStream contents = RustLibrary.class.getResourceAsStream(platform + "/" + fileName)) {
            if (contents == null) {
                throw failure(
                        "The nd4j-rust jar holds no native library for " + platform + ", and java.library.path has no "
                                + "usable " + fileName,
                        notOnLibraryPath);
            }
            unpackAndLoad(contents, fileName);
        } catch (IOException e) {
            throw failure("Cannot unpack " + fileName + ": set java.io.tmpdir to a writable folder", e);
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

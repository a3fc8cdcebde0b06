package org.nd4j.nativeblas;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Gives JavaCPP a safe place for its own library. It takes {@code ~/.javacpp/cache} even where that is {@code noexec},
 * and without a writable home a folder in {@code java.io.tmpdir} that any user could have made.
 */
final class JavaCppCache {
    private static final String SETTING = "org.bytedeco.javacpp.cachedir";
    private static final String ALIAS = "org.bytedeco.javacpp.cacheDir";

    private JavaCppCache() {
    }

    /**
     * Keeps the user's choice, and JavaCPP's usual folder if that will do: other libraries' caches are there too.
     * Returns false if there is no safe place.
     */
    static boolean choose() {
        if (System.getProperty(SETTING) != null || System.getProperty(ALIAS) != null || homeServes()) {
            return true;
        }
        for (Path place : PrivateFolders.places()) {
            try {
                Path folder = PrivateFolders.create(PrivateFolders.openIn(place).resolve("javacpp"));
                requireWritable(folder);
                System.setProperty(SETTING, folder.toString());
                return true;
            } catch (IOException e) {
                RustLibrary.passOver(place, e);
            }
        }
        return false;
    }

    private static boolean homeServes() {
        Path home = PrivateFolders.home();
        if (home == null) {
            return false;
        }
        Path usual = home.resolve(".javacpp").resolve("cache");
        try {
            PrivateFolders.create(usual);
            // JavaCPP will follow the links anew, so the way there must be as safe as the folder.
            for (Path step : List.of(home, usual.getParent(), usual)) {
                Ownership.requireSafePath(step.toRealPath());
                Ownership.requireUnshared(step);
            }
            requireWritable(usual);
            PrivateFolders.requireRunnable(usual);
            return true;
        } catch (IOException e) {
            RustLibrary.passOver(usual, e);
            return false;
        }
    }

    /** JavaCPP ignores a folder that it cannot write, even one that holds all it needs. */
    private static void requireWritable(Path folder) throws IOException {
        if (!Files.isWritable(folder)) {
            throw new IOException("it is read-only");
        }
    }
}

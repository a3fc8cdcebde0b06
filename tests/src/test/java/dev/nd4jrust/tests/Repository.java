package dev.nd4jrust.tests;

import java.nio.file.Files;
import java.nio.file.Path;

/** The checkout that the tests run in. */
public final class Repository {
    private Repository() {
    }

    /** Returns a file or folder, given its path from the root. */
    public static Path resolve(String path) {
        Path folder = Path.of("").toAbsolutePath();
        while (!Files.exists(folder.resolve("settings.gradle"))) {
            folder = folder.getParent();
        }
        return folder.resolve(path);
    }
}

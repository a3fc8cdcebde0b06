package org.nd4j.nativeblas;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Finds folders from which native code can run, and in which no other user can plant any. */
final class PrivateFolders {
    /** The system property that names the only place to use. Whoever sets it vouches for that folder's parents. */
    static final String SETTING = "nd4j.rust.cache";

    private PrivateFolders() {
    }

    /** Returns the folders in which to try for a private one, the best first. */
    static List<Path> places() {
        if (isChosen()) {
            return List.of(Path.of(System.getProperty(SETTING)));
        }
        List<Path> places = new ArrayList<>();
        places.add(Path.of(System.getProperty("java.io.tmpdir")));
        Path home = home();
        if (home != null) {
            places.add(home.resolve(".cache"));
        }
        if (Ownership.POSIX) {
            places.add(Path.of("/var/tmp"));
        }
        return places;
    }

    /** Returns the user's home, or null if there is none: Java calls the home of a user with no account "?". */
    static Path home() {
        String home = System.getProperty("user.home", "?");
        return home.equals("?") || !Files.isDirectory(Path.of(home)) ? null : Path.of(home);
    }

    /** Whether {@link #SETTING} names the place. */
    static boolean isChosen() {
        return !System.getProperty(SETTING, "").isBlank();
    }

    /**
     * Returns this user's folder in a place, which is made if need be. Its path has no symbolic links.
     *
     * @throws IOException if it is not private, or code cannot run from it
     */
    static Path openIn(Path place) throws IOException {
        Path parent = create(place).toRealPath();
        if (!isChosen()) {
            Ownership.requireSafePath(parent);
        }
        Path folder = create(parent.resolve("nd4j-rust-" + Ownership.userName()));
        Ownership.requirePrivate(folder);
        requireRunnable(folder);
        return folder;
    }

    /** Makes a folder and its parents, for their owner alone, unless they exist. */
    static Path create(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            return folder;
        }
        return Ownership.POSIX ? Files.createDirectories(folder, ownerOnly()) : Files.createDirectories(folder);
    }

    /** Requires that code can run from a folder, in which this leaves an empty file. */
    static void requireRunnable(Path folder) throws IOException {
        Path probe = folder.resolve(".nd4j-rust-probe");
        if (!Ownership.POSIX || Files.isExecutable(probe)) {
            return;
        }
        try {
            Files.createFile(probe, ownerOnly());
        } catch (FileAlreadyExistsException earlier) {
            // Copying a folder may have dropped the file's mode.
            Files.setPosixFilePermissions(probe, Ownership.OWNER_ONLY);
        }
        requireExecutable(probe);
    }

    /** Java cannot read a mount's options, but no file counts as executable where the mount is {@code noexec}. */
    static void requireExecutable(Path file) throws IOException {
        if (!Files.isExecutable(file)) {
            throw new IOException("it is mounted noexec");
        }
    }

    static FileAttribute<?> ownerOnly() {
        return PosixFilePermissions.asFileAttribute(Ownership.OWNER_ONLY);
    }
}

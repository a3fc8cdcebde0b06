package org.nd4j.nativeblas;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.net.URL;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a library of the jar unpacked between runs, since unpacking takes a third of a start. Its copies lie in a
 * folder that is named by its SHA-256 digest, inside a private one.
 */
final class LibraryCache {
    /** A JVM may take a file's lock only once, so all its class loaders share this monitor: literals are interned. */
    private static final Object UNPACKING = "nd4j-rust is unpacking a library";

    /**
     * The modification time of a finished copy, which any later write changes. Hashing the copy at each start would
     * cost more than unpacking it.
     */
    private static final FileTime SEAL = FileTime.from(1_000_000_000, TimeUnit.SECONDS);

    private static final String DIGEST = "[0-9a-f]{64}";
    private static final long KEPT_MILLIS = TimeUnit.DAYS.toMillis(7);

    private final Path privateFolder;
    private final Path folder;
    private final URL library;

    /** The digest is a text that the build puts beside the library. It is null if a repackager has left it out. */
    LibraryCache(Path privateFolder, URL library, URL digest) throws IOException {
        this.privateFolder = privateFolder;
        this.library = library;
        String name = digest == null ? sha256(read(library)) : new String(read(digest), StandardCharsets.US_ASCII);
        this.folder = privateFolder.resolve(name.strip());
    }

    /** Returns the copy of a name, and makes it first if it is missing or has been changed. */
    Path copy(String fileName) throws IOException {
        Path copy = folder.resolve(fileName);
        if (isIntact(copy)) {
            return copy;
        }
        synchronized (UNPACKING) {
            Path lock = privateFolder.resolve("lock");
            try (FileChannel turn = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                turn.lock();
                if (!isIntact(copy)) {
                    deleteOldVersions();
                    unpack(copy);
                }
            }
        }
        return copy;
    }

    private boolean isIntact(Path copy) throws IOException {
        BasicFileAttributes found;
        try {
            found = Files.readAttributes(copy, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException missing) {
            return false;
        }
        return found.isRegularFile() && found.lastModifiedTime().equals(SEAL)
                && found.size() == library.openConnection().getContentLengthLong();
    }

    /** The file gets its name only when it is whole and on disk, so a JVM may die half way. */
    private void unpack(Path copy) throws IOException {
        Files.createDirectories(folder);
        Path partial = folder.resolve("partial");
        Files.deleteIfExists(partial);
        try {
            try (InputStream contents = library.openStream();
                    FileChannel file =
                            FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                contents.transferTo(Channels.newOutputStream(file));
                file.force(false);
            }
            Files.setLastModifiedTime(partial, SEAL);
            Files.move(partial, copy, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** A JVM that has loaded one keeps it. On Windows the file then cannot be deleted, and waits for a later time. */
    private void deleteOldVersions() {
        for (File version : list(privateFolder.toFile())) {
            boolean old = version.lastModified() < System.currentTimeMillis() - KEPT_MILLIS;
            if (old && version.getName().matches(DIGEST) && !version.equals(folder.toFile())) {
                for (File copy : list(version)) {
                    copy.delete();
                }
                version.delete();
            }
        }
    }

    private static File[] list(File folder) {
        return Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    }

    private static byte[] read(URL resource) throws IOException {
        try (InputStream contents = resource.openStream()) {
            return contents.readAllBytes();
        }
    }

    private static String sha256(byte[] bytes) {
        try {
            return String.format("%064x", new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(bytes)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}

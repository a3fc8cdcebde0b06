package org.nd4j.nativeblas;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the unpacked library between runs, since unpacking takes a third of a start. It lies in a folder of
 * {@code java.io.tmpdir} that only its user may enter, under the digest that the build puts beside it in the jar.
 */
final class LibraryCache {
    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");
    private static final long KEPT_MILLIS = TimeUnit.DAYS.toMillis(7);

    private LibraryCache() {
    }

    /**
     * Returns the copy of a library, and makes it first if there is none.
     *
     * @throws IOException if there is no place for it that is safe from other users
     */
    static Path copyOf(URL library, URL digest, String fileName) throws IOException {
        Path copy;
        try (InputStream text = digest.openStream()) {
            copy = privateFolder().resolve(new String(text.readAllBytes(), StandardCharsets.US_ASCII) + "-" + fileName);
        }
        if (!Files.exists(copy)) {
            deleteOldFiles(copy.getParent());
            unpack(library, copy);
        }
        return copy;
    }

    /** The user is the process's real one: anyone can set {@code user.name}. */
    private static Path privateFolder() throws IOException {
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        Optional<String> user = ProcessHandle.current().info().user();
        if (user.isEmpty() || !temporary.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            throw new IOException("The owner of a folder in " + temporary + " cannot be checked");
        }
        Path folder = temporary.resolve("nd4j-rust-" + user.get());
        try {
            Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        } catch (FileAlreadyExistsException earlier) {
            // Whoever made it, the check below decides.
        }
        PosixFileAttributes found = Files.readAttributes(folder, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!found.isDirectory() || !found.owner().getName().equals(user.get())
                || !found.permissions().equals(OWNER_ONLY)) {
            throw new IOException(folder + " is not private");
        }
        return folder;
    }

    /** The file gets its name only when it is whole and on disk, so JVMs may start at once, or die half way. */
    private static void unpack(URL library, Path copy) throws IOException {
        Path partial = Files.createTempFile(copy.getParent(), null, null);
        try (InputStream contents = library.openStream();
                FileChannel file = FileChannel.open(partial, StandardOpenOption.WRITE)) {
            contents.transferTo(Channels.newOutputStream(file));
            file.force(false);
            Files.move(partial, copy, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Other versions' libraries go in time. A JVM that has loaded one keeps it. */
    private static void deleteOldFiles(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                if (file.toFile().lastModified() < System.currentTimeMillis() - KEPT_MILLIS) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}

package org.nd4j.nativeblas;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Unpacks a library, on Linux, where other users may rename things. The file is deleted while it is open, and is then
 * reached as {@code /proc/self/fd/N}, which nobody else can point elsewhere.
 *
 * <p>{@link System#load} resolves links first. That one reads {@code NAME (deleted)}, and the JVM would load a file
 * that had been planted under those words. So the name is as long as a name can be, and no such file can exist.
 */
final class NamelessCopy {
    private static final int LONGEST_NAME = 255;
    private static final String DELETED = " (deleted)";
    private static final long FAR_OFFSET = 1L << 39;

    /** They stay open: the JVM and the C library would take another library with the same number for a loaded one. */
    private static final List<FileChannel> OPEN = new CopyOnWriteArrayList<>();

    private NamelessCopy() {
    }

    /** Returns the path of a new copy in a place, or in the outermost of its parents that is shared. */
    static Path make(Path place, URL library) throws IOException {
        Path real = place.toRealPath();
        Path folder = Ownership.firstSharedFolder(real).orElse(real);
        long mark = ThreadLocalRandom.current().nextLong(FAR_OFFSET, 2 * FAR_OFFSET);
        String start = "nd4j-rust-" + mark;
        Path file = folder.resolve(start + "-".repeat(LONGEST_NAME - start.length()));
        FileChannel channel = FileChannel.open(
                file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), PrivateFolders.ownerOnly());
        try (InputStream contents = library.openStream()) {
            Files.delete(file);
            Path link = linkTo(channel, mark);
            requireDeadEnd(link, Path.of(file + DELETED));
            Ownership.requirePrivateFile(link);
            PrivateFolders.requireExecutable(link);
            contents.transferTo(Channels.newOutputStream(channel.position(0)));
            OPEN.add(channel);
            return link;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Java hides a descriptor's number. Others could give the name to another open file, but not the position. */
    private static Path linkTo(FileChannel channel, long mark) throws IOException {
        channel.position(mark);
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fdinfo"))) {
            for (Path descriptor : descriptors) {
                if (isAt(descriptor, mark)) {
                    return Path.of("/proc/self/fd").resolve(descriptor.getFileName());
                }
            }
        }
        throw new IOException("/proc does not show the positions of open files");
    }

    private static boolean isAt(Path descriptor, long position) {
        try {
            return Files.readAllLines(descriptor).contains("pos:\t" + position);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    /** A name that is too long for the file system counts neither as there nor as missing. */
    private static void requireDeadEnd(Path link, Path target) throws IOException {
        if (!Files.readSymbolicLink(link).equals(target)) {
            throw new IOException("a new file was renamed before it could be deleted");
        }
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS) || Files.notExists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException("its file system allows names of over " + LONGEST_NAME + " bytes");
        }
    }
}

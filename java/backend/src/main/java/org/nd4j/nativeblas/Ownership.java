package org.nd4j.nativeblas;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * Tells whether another user could change a file. On POSIX systems owners and modes decide. Windows keeps a user's
 * profile private, and there nothing else is trusted.
 */
final class Ownership {
    static final boolean POSIX = FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
    static final boolean LINUX = System.getProperty("os.name").equals("Linux");
    static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rwx------");

    private static final Set<PosixFilePermission> SHARED_WRITING =
            EnumSet.of(PosixFilePermission.GROUP_WRITE, PosixFilePermission.OTHERS_WRITE);
    private static final int STICKY = 01000;

    private Ownership() {
    }

    /** Returns the user's name, or the number of a user who has none. */
    static String userName() throws IOException {
        return POSIX ? user().getName() : System.getProperty("user.name");
    }

    /** Requires that no other user can rename a folder, its parents, or this user's entries in it. */
    static void requireSafePath(Path realFolder) throws IOException {
        if (!POSIX) {
            Path profile = PrivateFolders.home();
            if (profile == null || !realFolder.startsWith(profile.toRealPath())) {
                throw new IOException("it is outside the user's profile");
            }
            return;
        }
        Optional<Path> shared = firstSharedFolder(realFolder);
        if (shared.isPresent()) {
            throw new IOException("other users may rename what is in " + shared.get());
        }
    }

    /**
     * Returns the first folder on the way to one in which other users may rename this user's entries.
     *
     * @throws IOException if the way up to there leads through a folder of another user
     */
    static Optional<Path> firstSharedFolder(Path realFolder) throws IOException {
        // Whoever owns the root folder has the whole system. In a user namespace that may not be root.
        Path folder = realFolder.getRoot();
        UserPrincipal administrator = Files.getOwner(folder);
        UserPrincipal user = user();
        // From the top down, so that nothing can be swapped once it has been checked.
        for (Path name : realFolder) {
            folder = folder.resolve(name);
            PosixFileAttributes found = attributesOfFolder(folder);
            if (!found.owner().equals(user) && !found.owner().equals(administrator) && number(folder, "uid") != 0) {
                throw new IOException(folder + " belongs to " + found.owner());
            }
            if (!Collections.disjoint(found.permissions(), SHARED_WRITING) && (number(folder, "mode") & STICKY) == 0) {
                return Optional.of(folder);
            }
        }
        return Optional.empty();
    }

    /** Requires that a folder is this user's, and that nobody else may enter it. */
    static void requirePrivate(Path folder) throws IOException {
        if (POSIX) {
            requirePrivate(folder, attributesOfFolder(folder));
        }
    }

    /** Requires the same of the file behind a link: some file systems ignore the mode that a file is made with. */
    static void requirePrivateFile(Path link) throws IOException {
        requirePrivate(link, Files.readAttributes(link, PosixFileAttributes.class));
    }

    private static void requirePrivate(Path path, PosixFileAttributes found) throws IOException {
        if (!found.owner().equals(user()) || !OWNER_ONLY.containsAll(found.permissions())) {
            throw new IOException(path + " is not private: its owner is " + found.owner() + " and its mode "
                    + PosixFilePermissions.toString(found.permissions()));
        }
    }

    /** Requires of a folder that nobody but its owner may add to it, as others may to a sticky one. */
    static void requireUnshared(Path folder) throws IOException {
        if (POSIX && !Collections.disjoint(Files.getPosixFilePermissions(folder), SHARED_WRITING)) {
            throw new IOException("other users may write to " + folder);
        }
    }

    /** The weaker test for paths that the user has named: they may belong to a colleague, but not be open to all. */
    static void requireClosedToStrangers(Path... paths) throws IOException {
        for (Path path : paths) {
            if (POSIX && Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_WRITE)) {
                throw new IOException("every user may write to " + path);
            }
        }
    }

    /** The process's real user: anyone can set {@code user.name}, and it is "?" for a user with no account. */
    private static UserPrincipal user() throws IOException {
        if (LINUX) {
            return Files.getOwner(Path.of("/proc/self"));
        }
        Optional<String> name = ProcessHandle.current().info().user();
        if (name.isEmpty()) {
            throw new IOException("the system does not say whose process this is");
        }
        return FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName(name.get());
    }

    private static PosixFileAttributes attributesOfFolder(Path folder) throws IOException {
        PosixFileAttributes found = Files.readAttributes(folder, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!found.isDirectory()) {
            throw new IOException(folder + " is a link or a file");
        }
        return found;
    }

    private static int number(Path path, String attribute) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:" + attribute, LinkOption.NOFOLLOW_LINKS);
    }
}

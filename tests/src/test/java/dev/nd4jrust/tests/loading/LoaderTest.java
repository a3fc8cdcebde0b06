package dev.nd4jrust.tests.loading;

import static dev.nd4jrust.tests.loading.Outcome.assertMentions;
import static dev.nd4jrust.tests.loading.Outcome.assertWithin;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.Platform;
import org.nd4j.nativeblas.RustLibrary;

/** Where the library is unpacked, and which files the loader refuses. {@link UnprivilegedTest} adds other users. */
final class LoaderTest {
    private static final String LIBRARY = System.mapLibraryName("nd4jrust");

    @TempDir
    private Path folder;

    private UserJvm jvm;

    /** Its first use of ND4J is on a thread that has been interrupted. */
    static final class Interrupted {
        private Interrupted() {
        }

        public static void main(String[] args) {
            Thread.currentThread().interrupt();
            RustLibrary.load();
            System.out.println("Interrupted: " + Thread.interrupted());
            Sum.main(args);
        }
    }

    @BeforeEach
    void prepare() throws IOException {
        jvm = new UserJvm(folder);
    }

    @Test
    void theTestsThemselvesRunWithoutNd4jNative() {
        assertEquals("dev.nd4jrust.RustBackend", Nd4j.getBackend().getClass().getName());
        assertNull(ClassLoader.getSystemResource("org/nd4j/linalg/cpu/nativecpu/CpuBackend.class"));
        assertNull(ClassLoader.getSystemResource("org/bytedeco/openblas/global/openblas.class"));
    }

    @Test
    void theLibraryIsUnpackedOnceUnderItsDigest() throws IOException {
        Outcome first = Outcome.of(jvm);
        Path library = first.library();
        assertEquals(jvm.temporary, first.privateFolder().getParent());
        assertEquals(DigestUtils.sha256Hex(original()), library.getParent().getFileName().toString());
        assertWithin(jvm.home.resolve(".javacpp"), first.javaCpp());

        Path link = Files.createLink(folder.resolve("link"), library);
        assertEquals(library, Outcome.of(jvm).library());
        assertTrue(Files.isSameFile(link, library), "The file has been replaced");
    }

    @Test
    void aDamagedCopyIsReplaced() throws IOException {
        Path library = Outcome.of(jvm).library();
        try (RandomAccessFile file = new RandomAccessFile(library.toFile(), "rw")) {
            file.seek(file.length() / 2);
            file.writeBytes("altered");
        }
        assertArrayEquals(original(), Files.readAllBytes(Outcome.of(jvm).library()));

        FileTime written = Files.getLastModifiedTime(library);
        try (RandomAccessFile file = new RandomAccessFile(library.toFile(), "rw")) {
            file.setLength(file.length() / 2);
        }
        Files.setLastModifiedTime(library, written);
        // What a JVM leaves if it dies while it unpacks.
        Files.writeString(library.resolveSibling("partial"), "half");
        assertArrayEquals(original(), Files.readAllBytes(Outcome.of(jvm).library()));
        assertArrayEquals(new String[] {LIBRARY}, library.getParent().toFile().list());
    }

    @Test
    void otherVersionsGoAfterAWeek() throws IOException {
        Outcome outcome = Outcome.of(jvm);
        Path old = aged(outcome.privateFolder().resolve("a".repeat(64)), 8);
        Path recent = aged(outcome.privateFolder().resolve("b".repeat(64)), 6);
        Path javaCpp = aged(outcome.privateFolder().resolve("javacpp"), 8);
        Files.delete(outcome.library());
        Outcome.of(jvm);
        assertFalse(Files.exists(old));
        assertTrue(Files.exists(recent.resolve(LIBRARY)));
        assertTrue(Files.exists(javaCpp.resolve(LIBRARY)));
    }

    @Test
    void anInterruptedThreadCanUnpack() {
        assertEquals(List.of("true"), new Outcome(jvm.run(Interrupted.class)).values("Interrupted"));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aFolderThatOthersCouldChangeIsPassedOver() throws IOException {
        Path own = Outcome.of(jvm).privateFolder();
        assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(own)));
        UserJvm.mode(own, "rwxrwx---");
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(jvm).library());

        UserJvm.mode(own, "rwx------");
        UserJvm.mode(jvm.temporary, "rwxrwxrwx");
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(jvm).library());

        UserJvm.mode(jvm.temporary, "rwxr-xr-x");
        Files.createSymbolicLink(own, Files.move(own, folder.resolve("elsewhere")));
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(jvm).library());
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkToTheTemporaryFolderIsJudgedByItsTarget() throws IOException {
        Path open = UserJvm.folder(folder.resolve("open"));
        Path target = UserJvm.folder(open.resolve("tmp")).toRealPath();
        jvm.with("-Djava.io.tmpdir=" + Files.createSymbolicLink(folder.resolve("link"), target));
        assertWithin(target, Outcome.of(jvm).library());

        UserJvm.mode(open, "rwxrwxrwx");
        assertWithin(jvm.home.resolve(".cache"), Outcome.of(jvm).library());
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void javaCppLeavesASharedCacheUnlessItIsToldToUseIt() throws IOException {
        Path shared = UserJvm.mode(UserJvm.folder(jvm.home.resolve(".javacpp/cache")), "rwxrwxrwx");
        Outcome outcome = Outcome.of(jvm);
        assertWithin(outcome.privateFolder(), outcome.javaCpp());
        assertWithin(shared, Outcome.of(jvm.with("-Dorg.bytedeco.javacpp.cachedir=" + shared)).javaCpp());
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void theSettingVouchesForAFolderButNotForWhatIsInIt() throws IOException {
        Path open = UserJvm.mode(UserJvm.folder(folder.resolve("open")), "rwxrwxrwx").toRealPath();
        Path own = Outcome.of(jvm.with("-Dnd4j.rust.cache=" + open)).privateFolder();
        assertEquals(open, own.getParent());

        UserJvm.mode(own, "rwxrwxrwx");
        assertMentions(jvm.fail(Sum.class), "Set -Dnd4j.rust.cache", own + " is not private");
    }

    @Test
    void aLibraryOnTheLibraryPathNeedsNoUnpacking() throws IOException {
        Path library = install(UserJvm.folder(folder.resolve("lib")));
        assertEquals(library, Outcome.of(jvm.with("-Djava.library.path=" + library.getParent())).library());
        assertArrayEquals(new String[0], jvm.temporary.toFile().list());
    }

    @Test
    void theWorkingDirectoryIsNotSearched() throws IOException {
        install(jvm.working);
        jvm.with("-Djava.library.path=" + File.pathSeparator + ".");
        assertWithin(jvm.temporary, Outcome.of(jvm).library());
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aFolderOnTheLibraryPathThatAllMayWriteIsPassedOver() throws IOException {
        Path open = UserJvm.mode(UserJvm.folder(folder.resolve("open")), "rwxrwxrwx");
        install(open);
        assertWithin(jvm.temporary, Outcome.of(jvm.with("-Djava.library.path=" + open)).library());
    }

    @Test
    void anUnsupportedPlatformIsNamed() {
        jvm.with("-Dorg.bytedeco.javacpp.platform=aix-ppc64");
        assertMentions(jvm.fail(Sum.class), "no native library for aix-ppc64");
    }

    private static byte[] original() throws IOException {
        try (InputStream library = RustLibrary.class.getResourceAsStream(Platform.name() + "/" + LIBRARY)) {
            return library.readAllBytes();
        }
    }

    private static Path install(Path into) throws IOException {
        return Files.write(into.resolve(LIBRARY), original()).toRealPath();
    }

    private static Path aged(Path version, int days) throws IOException {
        Files.createFile(Files.createDirectory(version).resolve(LIBRARY));
        return Files.setLastModifiedTime(version, FileTime.from(Instant.now().minus(Duration.ofDays(days))));
    }
}

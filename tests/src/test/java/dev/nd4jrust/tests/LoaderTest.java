package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustLibrary;

/**
 * Starts the backend as a user's program does. The system property {@code backend.classpath} holds these tests, the
 * jar and the dependencies that it declares, and nothing else.
 */
final class LoaderTest {
    private static final String LIBRARY = System.mapLibraryName("nd4jrust");
    private static final String SUCCESS = "dev.nd4jrust.RustBackend gives 12.0";
    private static final String LIST_MAPS = "-Dlist.maps=true";

    @TempDir
    private Path folder;

    /** The user's program. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) throws IOException {
            // Loading first shows the loader's own message, and not what ND4J's start-up makes of it.
            RustLibrary.load();
            double sum = Nd4j.createFromArray(1f, 2f, 3f).mul(2).sumNumber().doubleValue();
            System.out.println(Nd4j.getBackend().getClass().getName() + " gives " + sum);
            if (Boolean.getBoolean("list.maps")) {
                System.out.println(Files.readString(Path.of("/proc/self/maps")));
            }
        }
    }

    @Test
    void theTestsThemselvesRunWithoutNd4jNative() {
        assertEquals("dev.nd4jrust.RustBackend", Nd4j.getBackend().getClass().getName());
        assertNull(ClassLoader.getSystemResource("org/nd4j/linalg/cpu/nativecpu/CpuBackend.class"));
        assertNull(ClassLoader.getSystemResource("org/bytedeco/openblas/global/openblas.class"));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void theLibraryIsUnpackedOnce() throws IOException {
        Path library = unpackedLibrary();
        assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(library.getParent())));
        FileTime written = Files.getLastModifiedTime(library);
        assertEquals(library, unpackedLibrary());
        assertEquals(written, Files.getLastModifiedTime(library));
    }

    /** The program lists what it has mapped, so a copy that would load well is seen not to be loaded. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aCopyThatOthersCouldHavePlantedIsNotLoaded() throws IOException {
        Path library = unpackedLibrary();
        assertTrue(assertPrints(SUCCESS, "-Djava.io.tmpdir=" + folder, LIST_MAPS).contains(library.toString()));

        Files.setPosixFilePermissions(library.getParent(), PosixFilePermissions.fromString("rwxrwxrwx"));
        assertFalse(assertPrints(SUCCESS, "-Djava.io.tmpdir=" + folder, LIST_MAPS).contains(library.toString()));

        Files.setPosixFilePermissions(library.getParent(), PosixFilePermissions.fromString("rwx------"));
        Path elsewhere = Files.move(library.getParent(), folder.resolve("elsewhere"));
        Files.createSymbolicLink(library.getParent(), elsewhere);
        assertFalse(assertPrints(SUCCESS, "-Djava.io.tmpdir=" + folder, LIST_MAPS).contains(elsewhere.toString()));
        assertEquals(List.of(elsewhere.resolve(library.getFileName())), files(), "a run's own copy is deleted");
    }

    @Test
    void aLibraryOnTheLibraryPathNeedsNoUnpacking() throws IOException {
        try (InputStream library = RustLibrary.class.getResourceAsStream(Loader.getPlatform() + "/" + LIBRARY)) {
            Files.copy(library, folder.resolve(LIBRARY));
        }
        assertPrints(SUCCESS, "-Djava.library.path=" + folder, "-Djava.io.tmpdir=" + folder.resolve("missing"));
    }

    @Test
    void aMissingTemporaryFolderIsExplained() throws IOException {
        assertPrints("set java.io.tmpdir", "-Djava.io.tmpdir=" + folder.resolve("missing"));
    }

    @Test
    void anUnsupportedPlatformIsNamed() throws IOException {
        assertPrints("no native library for linux-s390x", "-Dorg.bytedeco.javacpp.platform=linux-s390x");
    }

    /** Runs the program, and returns the one file that it leaves. */
    private Path unpackedLibrary() throws IOException {
        assertPrints(SUCCESS, "-Djava.io.tmpdir=" + folder);
        assertEquals(1, files().size(), files().toString());
        return files().get(0);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).collect(Collectors.toList());
        }
    }

    private static String assertPrints(String expected, String... options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("backend.classpath"), Program.class.getName()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertTrue(printed.contains(expected), printed);
        assertEquals(expected.equals(SUCCESS), process.onExit().join().exitValue() == 0, printed);
        return printed;
    }
}

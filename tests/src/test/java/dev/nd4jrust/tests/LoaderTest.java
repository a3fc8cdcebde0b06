package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.Test;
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

    @TempDir
    private Path folder;

    /** The user's program. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) {
            // Loading first shows the loader's own message, and not what ND4J's start-up makes of it.
            RustLibrary.load();
            double sum = Nd4j.createFromArray(1f, 2f, 3f).mul(2).sumNumber().doubleValue();
            System.out.println(Nd4j.getBackend().getClass().getName() + " gives " + sum);
        }
    }

    @Test
    void theTestsThemselvesRunWithoutNd4jNative() {
        assertEquals("dev.nd4jrust.RustBackend", Nd4j.getBackend().getClass().getName());
        assertNull(ClassLoader.getSystemResource("org/nd4j/linalg/cpu/nativecpu/CpuBackend.class"));
        assertNull(ClassLoader.getSystemResource("org/bytedeco/openblas/global/openblas.class"));
    }

    @Test
    void runsFromTheJarAndLeavesNoFilesBehind() throws IOException {
        assertPrints(SUCCESS, "-Djava.io.tmpdir=" + folder);
        try (Stream<Path> left = Files.list(folder)) {
            assertEquals(List.of(), left.collect(Collectors.toList()));
        }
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

    private static void assertPrints(String expected, String... options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("backend.classpath"), Program.class.getName()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertTrue(printed.contains(expected), printed);
        assertEquals(expected.equals(SUCCESS), process.onExit().join().exitValue() == 0, printed);
    }
}

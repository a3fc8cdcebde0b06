package dev.nd4jrust.tests.loading;

import static dev.nd4jrust.tests.loading.Outcome.assertMentions;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.BugReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.nativeblas.Platform;

/** What {@code java -jar} prints. */
final class BugReportTest {
    private static final Path JAR = Archive.sourceOf(BugReport.class);
    private static final String VERSION = "nd4j-rust " + BugReport.class.getPackage().getImplementationVersion();

    /** The reason depends on whether there is a driver. */
    private static final String NO_GPU = "CUDA +.*(no NVIDIA driver is installed|the NVIDIA driver finds no GPU)";

    private UserJvm jvm;

    @BeforeEach
    void prepare(@TempDir Path folder) throws IOException {
        jvm = new UserJvm(folder).setting("CUDA_VISIBLE_DEVICES", "-1");
    }

    @Test
    void theJarAloneReports() {
        jvm.setting("ND4J_RUST_SIMD", "scalar").setting("OMP_NUM_THREADS", "1").setting("MY_PASSWORD", "hunter2");
        String report = jvm.with("-Xmx96m", "-Dorg.bytedeco.javacpp.maxbytes=3G").runJar(JAR);
        assertMentions(report, "Version      " + VERSION, "Platform     " + Platform.name(),
                "Java         " + System.getProperty("java.version"), "arrays: 3G", "OMP_NUM_THREADS=1",
                "Library      " + jvm.temporary, "Device       cpu", VERSION + " on CPU (baseline, 1 thread",
                "ND4J         not on the class path");
        assertMatches(report, "at most 9\\d MiB of heap");
        assertMatches(report, NO_GPU);
        assertFalse(report.contains("FAILED") || report.contains("hunter2"), report);
    }

    @Test
    void onAProgramsClassPathItStartsNd4j() {
        assertMentions(jvm.run(BugReport.class), "dev.nd4jrust.RustBackend gives 1 + 2 + 3 = 6",
                "JavaCPP      1.5.7, " + jvm.home);
    }

    @Test
    void aLibraryThatCannotLoadIsExplained() throws IOException {
        Path file = Files.createFile(jvm.working.resolve("file"));
        jvm.with("-Dnd4j.rust.cache=" + file);
        assertMentions(jvm.runJar(JAR), VERSION, "Library      FAILED", "Set -Dnd4j.rust.cache", file + ": ");
        assertMentions(jvm.run(BugReport.class), "ND4J         FAILED", "JavaCPP      1.5.7");
    }

    @Test
    void aDeviceThatCannotBeUsedIsExplained() {
        String report = jvm.with("-Dnd4j.rust.device=cuda").runJar(JAR);
        assertMatches(report, "Device +FAILED.*cannot use nd4j.rust.device=cuda");
        assertMatches(report, "CPU +nd4j-rust .* on CPU");
        assertMatches(report, NO_GPU);
    }

    private static void assertMatches(String report, String pattern) {
        assertTrue(Pattern.compile(pattern).matcher(report).find(), () -> "Missing: " + pattern + "\n" + report);
    }
}

package dev.nd4jrust.tests.consumers;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Publishes nd4j-rust from a clone, and builds and runs the projects in tests/consumers as their owners would. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ConsumersTest {
    private static final String OUR_JAR = "nd4j-rust-.*";

    private static Workplace workplace;

    @BeforeAll
    static void publish(@TempDir Path folder) {
        workplace = new Workplace(folder);
        workplace.publish();
    }

    @Test
    @Order(1)
    void aMavenProjectTrainsWithOnePlatformsNatives() throws IOException {
        Path project = workplace.project("maven", "TrainNetwork.java");
        String platform = Loader.Detector.getPlatform();
        Report report = workplace.maven(project, "compile", "exec:exec", "-Djavacpp.platform=" + platform);

        assertTrainedOnPublishedJar(report);
        assertEquals(report.jars("javacpp-.*-" + platform + ".jar"), report.jars("javacpp-[0-9.]+-.*"));
    }

    /** It runs while the Maven repository holds only a part of JavaCPP, as many users' do. */
    @Test
    @Order(2)
    void aGradleProjectTrains() throws IOException {
        Path project = workplace.project("gradle", "TrainNetwork.java");
        assertTrainedOnPublishedJar(workplace.gradle(project, "run"));
    }

    @Test
    void aMavenProjectTrains() throws IOException {
        Path project = workplace.project("maven", "TrainNetwork.java");
        assertTrainedOnPublishedJar(workplace.maven(project, "compile", "exec:exec"));
    }

    @Test
    void aProjectWithoutDl4jBuildsUsFromGit() throws IOException {
        Path project = workplace.project("git", "FitPlane.java");
        Report report = workplace.gradle(project, "run", "-Pnd4jRustUrl=" + workplace.gitUrl());

        assertEquals(2, report.number("first slope"), 0.02);
        assertEquals(-3, report.number("second slope"), 0.02);
        assertRanOnRustAlone(report);
        assertTrue(report.jars(OUR_JAR).get(0).startsWith(project.toRealPath()), "The jar was built elsewhere");
        assertEquals(List.of(), report.jars("deeplearning4j-.*"));
    }

    /** The checkout and the clone are built at different times and in different folders, from one native library. */
    @ParameterizedTest
    @CsvSource({
        "nd4j-rust, backend, .jar, org/nd4j/nativeblas/Nd4jCpu.class",
        "nd4j-rust, backend, -sources.jar, org/nd4j/nativeblas/Nd4jCpu.java",
        "nd4j-rust, backend, -javadoc.jar, org/nd4j/nativeblas/Nd4jCpu.html",
        "nd4j-rust-jcudnn, jcudnn, .jar, org/nd4j/nativeblas/JCudaBinding.class",
        "nd4j-rust-jcudnn, jcudnn, -sources.jar, org/nd4j/nativeblas/JCudaBinding.java",
        "nd4j-rust-jcudnn, jcudnn, -javadoc.jar, org/nd4j/nativeblas/JCudaBinding.html",
    })
    void anArchiveIsLicensedAndReproducible(String artifact, String folder, String ending, String entry)
            throws IOException {
        Path published = workplace.published(artifact, ending);
        try (JarFile jar = new JarFile(published.toFile())) {
            assertNotNull(jar.getEntry(entry));
            assertNotNull(jar.getEntry("META-INF/LICENSE"));
        }
        Path built = Workplace.CHECKOUT.resolve(Path.of("java", folder, "build/libs")).resolve(published.getFileName());
        assertArrayEquals(Files.readAllBytes(built), Files.readAllBytes(published));
    }

    private static void assertTrainedOnPublishedJar(Report report) {
        double accuracy = report.number("accuracy");
        assertTrue(accuracy > 0.95, () -> "The accuracy is " + accuracy);
        assertRanOnRustAlone(report);
        assertEquals(List.of(workplace.published("nd4j-rust", ".jar")), report.jars(OUR_JAR));
    }

    private static void assertRanOnRustAlone(Report report) {
        assertEquals("dev.nd4jrust.RustBackend", report.text("backend"));
        // OpenMP has no jar of its own: it comes inside these.
        assertEquals(List.of(), report.jars("(nd4j-native-(?!api)|openblas|mkl|dnnl).*"));
    }
}

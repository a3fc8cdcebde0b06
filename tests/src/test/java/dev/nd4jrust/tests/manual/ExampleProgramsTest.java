package dev.nd4jrust.tests.manual;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.LeNetMnist;
import dev.nd4jrust.examples.LstmRecital;
import dev.nd4jrust.examples.NumpyFiles;
import dev.nd4jrust.examples.SameDiffSpirals;
import dev.nd4jrust.tests.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples as a user does. FindLeak is with the profiler's tests, and LearnFilter with cuDNN's. */
final class ExampleProgramsTest {
    private static String run(Class<?> example, String... arguments) {
        return ChildJvm.with("-Duser.language=en", "-Duser.country=US").run(example, arguments);
    }

    private static void assertAccuracy(double leastPercent, String printed) {
        Matcher accuracy = Pattern.compile("Accuracy: ([\\d.]+)%").matcher(printed);
        assertTrue(accuracy.find() && Double.parseDouble(accuracy.group(1)) >= leastPercent, printed);
    }

    @Test
    void leNetReadsDigits() {
        String printed = run(LeNetMnist.class);
        assertTrue(printed.contains("Backend:  nd4j-rust"), printed);
        assertAccuracy(95, printed);
    }

    @Test
    void theCovarianceGoesThroughAnNpyFile(@TempDir Path folder) throws IOException {
        String printed = run(NumpyFiles.class, folder.toString());
        assertTrue(printed.replaceAll("\\s", "").startsWith("[[2.5000,4.0000],[4.0000,10.0000]]"), printed);

        byte[] file = Files.readAllBytes(folder.resolve("covariance.npy"));
        double[] elements = new double[4];
        int start = file.length - elements.length * Double.BYTES;
        String header = new String(file, 0, start, StandardCharsets.ISO_8859_1);
        assertTrue(header.contains("'descr': '<f8'") && header.contains("'shape': (2, 2"), header);
        ByteBuffer.wrap(file).position(start).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer().get(elements);
        assertArrayEquals(new double[] {2.5, 4, 4, 10}, elements, 1e-12);
    }

    @Test
    void sameDiffSeparatesTheSpirals() {
        assertAccuracy(98, run(SameDiffSpirals.class));
    }

    @Test
    void theLstmRecitesItsSentence() {
        assertEquals("the quick brown fox jumps over the lazy dog, and the dog sleeps on.",
                run(LstmRecital.class).strip());
    }
}

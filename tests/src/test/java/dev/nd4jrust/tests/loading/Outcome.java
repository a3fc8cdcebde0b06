package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** What one or more runs of {@link Sum} printed, each of which must have been right and on nd4j-rust. */
final class Outcome {
    static final String RESULT = " gives 2097152.0 and 2.0";
    static final String DECODED = " gives [0.0, -0.5, 0.5]";

    final String printed;

    Outcome(String printed) {
        this.printed = printed;
        assertEach("Result", "dev.nd4jrust.RustBackend" + RESULT);
        assertEach("Codecs", "[GZIP, NOOP, THRESHOLD]");
        assertEach("Threshold", "dev.nd4jrust.compression.ThresholdCompressor" + DECODED);
    }

    static Outcome of(UserJvm jvm) {
        return new Outcome(jvm.run(Sum.class));
    }

    static void assertMentions(String printed, String... parts) {
        for (String part : parts) {
            assertTrue(printed.contains(part), () -> "Missing: " + part + "\n" + printed);
        }
    }

    static void assertWithin(Path folder, Path file) {
        assertTrue(file.startsWith(folder), () -> file + " is not in " + folder);
    }

    Path library() {
        return Path.of(values("Library").get(0));
    }

    /** The folder that only the user may enter. */
    Path privateFolder() {
        return library().getParent().getParent();
    }

    Path javaCpp() {
        return Path.of(values("JavaCPP").get(0));
    }

    List<String> values(String label) {
        String prefix = label + ": ";
        List<String> values = printed.lines()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .collect(Collectors.toList());
        assertFalse(values.isEmpty(), printed);
        return values;
    }

    private void assertEach(String label, String expected) {
        values(label).forEach(value -> assertEquals(expected, value, printed));
    }
}

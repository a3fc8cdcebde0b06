package dev.nd4jrust.tests.soak;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.ChildJvm;
import org.junit.jupiter.api.Test;

/** The short form of {@code ./gradlew soak}. */
final class SoakTest {
    @Test
    void aFewSecondsPass() {
        String printed = ChildJvm.with("-Xmx1g").run(Soak.class, "5");
        assertTrue(printed.contains("Passed: "), printed);
    }
}

package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs another program to its end. */
public final class ChildProcess {
    /** Far beyond what any program here needs: it only keeps a hang from stopping the build. */
    private static final long HANG_MINUTES = 10;

    private ChildProcess() {
    }

    /** Asserts that the program ends with this status. Returns its standard output, and its errors unless that is 0. */
    public static String run(ProcessBuilder builder, int expectedStatus) {
        try {
            Path output = Files.createTempFile("child", ".out");
            Path errors = Files.createTempFile("child", ".err");
            try {
                return run(builder, expectedStatus, output, errors);
            } finally {
                Files.delete(output);
                Files.delete(errors);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String run(ProcessBuilder builder, int expectedStatus, Path output, Path errors)
            throws IOException, InterruptedException {
        Process process = builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
        boolean ended = process.waitFor(HANG_MINUTES, TimeUnit.MINUTES);
        int status = process.destroyForcibly().waitFor();
        String printed = Files.readString(output);
        String all = printed + Files.readString(errors);
        assertTrue(ended, () -> "The program hangs:\n" + all);
        assertEquals(expectedStatus, status, all);
        return status == 0 ? printed : all;
    }
}

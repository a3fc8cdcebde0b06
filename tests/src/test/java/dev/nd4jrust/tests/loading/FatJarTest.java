package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.RustBackend;
import dev.nd4jrust.tests.cudnn.JCudnnExample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.nativeblas.NativeOps;

/** Everything in one jar, from a builder that does not merge service files. */
final class FatJarTest {
    private UserJvm jvm;

    /** A program on JCuda's stock classes. */
    static final class Pooling {
        private Pooling() {
        }

        public static void main(String[] args) {
            float[] image = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
            System.out.println(Arrays.toString(JCudnnExample.pool(image)));
        }
    }

    @BeforeEach
    void prepare(@TempDir Path folder) throws IOException {
        jvm = new UserJvm(folder);
    }

    @Test
    void withOurServiceFiles() throws IOException {
        Outcome outcome = new Outcome(run(Sum.class, List.of(Archive.sourceOf(RustBackend.class)), name -> true));
        assertEquals(Outcome.of(jvm).library(), outcome.library());
    }

    @Test
    void withTheServiceFilesOfNd4jAndNoDigests() throws IOException {
        List<Path> first = List.of(Archive.sourceOf(NativeOps.class));
        Outcome outcome = new Outcome(run(Sum.class, first, name -> !name.endsWith(".sha256")));
        assertEquals(Outcome.of(jvm).library(), outcome.library());
    }

    @Test
    @DisabledOnOs(value = OS.MAC, disabledReason = "JCuda's loader refuses macOS")
    void withJCudnn() throws IOException {
        List<Path> jcudnn = UserJvm.paths("java.class.path").stream()
                .filter(entry -> entry.getFileName().toString().matches("(nd4j-rust-)?jcu.*\\.jar"))
                .collect(Collectors.toList());
        Outcome.assertMentions(run(Pooling.class, jcudnn, name -> true), "[6.0, 8.0, 14.0, 16.0]");
    }

    private String run(Class<?> main, List<Path> first, Predicate<String> wanted) throws IOException {
        Path jar = jvm.working.resolve("my app 100%.jar");
        return jvm.runJar(Archive.fatJar(jar, main, UserJvm.join(first, UserJvm.BACKEND), wanted));
    }
}

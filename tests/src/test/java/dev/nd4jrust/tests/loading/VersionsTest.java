package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each JDK of {@code -Pjdks} with each JavaCPP of {@code -Pjavacpp}. */
@Tag("deployment")
final class VersionsTest {
    static Stream<Arguments> pairs() {
        String[] versions = System.getProperty("javacpp.versions").split(",");
        return Stream.of(System.getProperty("jdks").split(","))
                .flatMap(jdk -> Stream.of(versions).map(javaCpp -> Arguments.of(jdk, javaCpp)));
    }

    /** Returns these tests' class path, with another version of JavaCPP. */
    static List<Path> classPath(String javaCpp) {
        List<Path> rest = UserJvm.paths("java.class.path").stream()
                .filter(entry -> !entry.getFileName().toString().startsWith("javacpp-"))
                .collect(Collectors.toList());
        return UserJvm.join(UserJvm.paths("javacpp." + javaCpp), rest);
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void theBackendWorks(Path jdk, String javaCpp, @TempDir Path folder) throws IOException {
        UserJvm jvm = new UserJvm(folder)
                .onJava(jdk)
                .onClassPath(classPath(javaCpp))
                .with("-Dorg.bytedeco.javacpp.maxbytes=64M", "-Dorg.bytedeco.javacpp.maxphysicalbytes=2G");
        Outcome outcome = new Outcome(jvm.run(Workout.class));
        assertEquals(List.of(jdk.toRealPath().toString()), outcome.values("Java home"));
        assertEquals(List.of(javaCpp), outcome.values("JavaCPP version"));
        // JavaCPP has a way of its own to serve a second class loader.
        assertEquals(2, new Outcome(jvm.run(Container.class, "together")).values("Library").size());
    }
}

package dev.nd4jrust.tests.loading;

import static dev.nd4jrust.tests.loading.Outcome.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.nd4jrust.RustBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With nd4j-native on the class path too, before or after this backend. */
final class TwoBackendsTest {
    private static final String NATIVE = "org.nd4j.linalg.cpu.nativecpu.";
    private static final String CHOICE = "nd4j-rust is used in place of";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void weWinAndSaySoInOneLine(boolean oursFirst) throws IOException {
        UserJvm jvm = both(oursFirst);
        String printed = new Outcome(jvm.run(Workout.class)).printed;
        List<String> lines = printed.lines().filter(line -> line.contains(CHOICE)).collect(Collectors.toList());
        assertEquals(1, lines.size(), printed);
        assertMentions(lines.get(0), NATIVE + "CpuBackend", "BACKEND_PRIORITY_CPU=100");
        // ND4J makes an object of each service, whether it uses it or not.
        assertEquals(Set.of(NATIVE + "CpuBackend", NATIVE + "compression.CpuThreshold"),
                initialised(jvm, "org/(nd4j/linalg/cpu/nativecpu|bytedeco/openblas)/"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPriorityReversesThat(boolean oursFirst) throws IOException {
        // Where nd4j-native's libraries are unpacked already, if they ever were.
        String cache = Path.of(System.getProperty("user.home"), ".javacpp", "cache").toString();
        UserJvm jvm = both(oursFirst).setting("BACKEND_PRIORITY_CPU", "100");
        String printed = jvm.with("-Dorg.bytedeco.javacpp.cachedir=" + cache).run(Workout.class);
        assertMentions(printed, NATIVE + "CpuBackend" + Outcome.RESULT, "Library: null",
                "Threshold: " + NATIVE + "compression.CpuThreshold");
        assertFalse(printed.contains(CHOICE), printed);
    }

    @Test
    void aloneWeNameNoOther() throws IOException {
        String printed = logging(UserJvm.BACKEND).run(Sum.class);
        assertMentions(printed, "Loaded [RustBackend] backend");
        assertFalse(printed.contains(CHOICE), printed);
    }

    private UserJvm both(boolean oursFirst) throws IOException {
        List<Path> ours = List.of(Archive.sourceOf(RustBackend.class));
        List<Path> theirs = UserJvm.paths("reference.classpath");
        return logging(oursFirst ? UserJvm.join(ours, theirs) : UserJvm.join(theirs, ours))
                .with("-Xlog:class+init=info:file=classes.log:none:filecount=0");
    }

    private UserJvm logging(List<Path> classPath) throws IOException {
        return new UserJvm(folder)
                .onClassPath(UserJvm.join(UserJvm.paths("logger.classpath"), classPath))
                .with("-Dorg.slf4j.simpleLogger.logFile=System.out");
    }

    private static Set<String> initialised(UserJvm jvm, String packages) throws IOException {
        return Pattern.compile("Initializing '(" + packages + "[^']*)'")
                .matcher(Files.readString(jvm.working.resolve("classes.log")))
                .results()
                .map(match -> match.group(1).replace('/', '.'))
                .collect(Collectors.toSet());
    }
}

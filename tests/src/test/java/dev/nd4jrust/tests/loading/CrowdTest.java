package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Twenty JVMs that find nothing unpacked, as a cluster's executors do. */
@Tag("deployment")
@EnabledOnOs(OS.LINUX)
final class CrowdTest {
    private static final int JVMS = 20;

    /** Waits until all have started, and prints which file it has mapped: a replaced one would have another inode. */
    static final class Member {
        private Member() {
        }

        public static void main(String[] args) throws IOException, InterruptedException {
            Files.createFile(Path.of(Long.toString(ProcessHandle.current().pid())));
            while (Path.of(".").toFile().list().length < JVMS) {
                TimeUnit.MILLISECONDS.sleep(10);
            }
            Sum.main(args);
            for (String mapping : Files.readAllLines(Path.of("/proc/self/maps"))) {
                if (mapping.contains("libnd4jrust")) {
                    System.out.println("Inode: " + mapping.split(" ")[4]);
                }
            }
        }
    }

    @Test
    void theLibraryIsUnpackedOnceForAll(@TempDir Path folder) throws Exception {
        UserJvm jvm = new UserJvm(folder).with("-Xmx128m");
        Callable<Outcome> member = () -> new Outcome(jvm.run(Member.class));
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Outcome>> runs = threads.invokeAll(Collections.nCopies(JVMS, member));
        threads.shutdown();

        Path library = runs.get(0).get().library();
        Outcome.assertWithin(jvm.temporary, library);
        assertArrayEquals(new String[] {"libnd4jrust.so"}, library.getParent().toFile().list());
        for (Future<Outcome> run : runs) {
            assertEquals(Files.getAttribute(library, "unix:ino").toString(), run.get().values("Inode").get(0));
        }
    }
}

package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several applications in one JVM, each with its own ND4J, as in a servlet container. */
final class ClassLoadersTest {
    private UserJvm jvm;

    @BeforeEach
    void prepare(@TempDir Path folder) throws IOException {
        jvm = new UserJvm(folder);
    }

    @Test
    void twoThatStartAtOnceEachHaveACopyThatIsKept() {
        Set<String> copies = Set.copyOf(new Outcome(jvm.run(Container.class, "together")).values("Library"));
        assertEquals(2, copies.size());
        assertEquals(copies, Set.copyOf(new Outcome(jvm.run(Container.class, "together")).values("Library")));
    }

    @Test
    void oneFollowsAnotherThatWasDropped() {
        assertEquals(3, Set.copyOf(new Outcome(jvm.run(Container.class, "inTurn")).values("Library")).size());
    }

    @Test
    void anInstalledLibraryServesOnlyTheFirst() {
        Path installed = Outcome.of(jvm).library();
        jvm.with("-Djava.library.path=" + installed.getParent(), "-Dnd4j.rust.cache=" + jvm.working);
        List<String> files = new Outcome(jvm.run(Container.class, "inTurn")).values("Library");
        assertEquals(installed, Path.of(files.get(0)));
        Outcome.assertWithin(jvm.working, Path.of(files.get(1)));
    }

    /** The JVM unloads a library with its class loader, and the library's threads would then run in a void. */
    @Test
    void theLibraryIsNeverUnloaded() {
        Outcome.assertMentions(jvm.run(Container.class, "unload"), "file: collected", "load: kept");
    }
}

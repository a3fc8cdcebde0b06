package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spring Boot's own launchers, which read nested jars through URL schemes that differ between its versions. */
@Tag("deployment")
final class SpringBootTest {
    @ParameterizedTest
    @CsvSource({
        "2, org.springframework.boot.loader.JarLauncher",
        "3, org.springframework.boot.loader.launch.JarLauncher",
    })
    void runsAndUnpacksOnce(int version, String launcher, @TempDir Path folder) throws IOException {
        UserJvm jvm = new UserJvm(folder);
        Path jar = jvm.working.resolve("my app.jar");
        try (Archive archive = new Archive(jar, Map.of("Main-Class", launcher, "Start-Class", Sum.class.getName()))) {
            archive.addContents("", Path.of(System.getProperty("spring.boot." + version)), name -> true);
            archive.add("BOOT-INF/classes/", new byte[0]);
            for (Path entry : UserJvm.BACKEND) {
                if (Files.isDirectory(entry)) {
                    archive.addContents("BOOT-INF/classes/", entry, name -> true);
                } else {
                    archive.add("BOOT-INF/lib/" + entry.getFileName(), Files.readAllBytes(entry));
                }
            }
        }
        Path library = new Outcome(jvm.runJar(jar)).library();
        Path link = Files.createLink(folder.resolve("link"), library);
        assertEquals(library, new Outcome(jvm.runJar(jar)).library());
        assertTrue(Files.isSameFile(link, library), "The file has been replaced");
    }
}

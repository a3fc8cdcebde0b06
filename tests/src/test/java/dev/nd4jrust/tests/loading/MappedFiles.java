package dev.nd4jrust.tests.loading;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs {@link Sum}, and tells of each file that Linux has mapped from a folder whether one could be planted for it. */
final class MappedFiles {
    private MappedFiles() {
    }

    public static void main(String[] args) throws IOException {
        Sum.main(args);
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(args[0]))
                .map(line -> Path.of(line.substring(line.indexOf('/'))))
                .distinct()
                .forEach(file -> System.out.println("Mapped: " + plant(file)));
    }

    private static String plant(Path file) {
        try {
            return "planted " + Files.createFile(file);
        } catch (IOException refusal) {
            return refusal.getMessage().replace(file + ": ", "");
        }
    }
}

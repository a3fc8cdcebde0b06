package dev.nd4jrust.tests.sweep;

import dev.nd4jrust.tests.reference.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;

/** nd4j-native's times, which are kept in a file so that a later sweep need not measure them again. */
final class NativeTimes {
    private final Path file;
    private final Map<String, Double> nanos = new HashMap<>();

    NativeTimes(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            for (String line : Files.readAllLines(file)) {
                String[] fields = line.split("\t", 2);
                nanos.put(fields[1], Double.valueOf(fields[0]));
            }
        }
    }

    /** Measures the subject at a scale, unless the file has that time. */
    void measure(Subject subject, int scale) throws IOException {
        String key = key(subject, scale);
        if (nanos.containsKey(key)) {
            return;
        }
        Job job = subject.atScale.apply(scale);
        double time;
        try {
            time = Reference.call(() -> {
                WarmUp.ensure();
                return Timing.of(job).nanos;
            });
        } catch (IllegalStateException threwOrDied) {
            time = Double.NaN;
        }
        nanos.put(key, time);
        Files.writeString(file, time + "\t" + key + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** The time that was measured, or NaN if nd4j-native could not make the call. */
    double nanos(Subject subject, int scale) {
        return nanos.getOrDefault(key(subject, scale), Double.NaN);
    }

    private static String key(Subject subject, int scale) {
        return subject.name + " at scale " + scale;
    }
}

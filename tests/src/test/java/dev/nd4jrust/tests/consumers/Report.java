package dev.nd4jrust.tests.consumers;

import static java.util.stream.Collectors.toList;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a build printed, among which are the {@code name: value} lines of the program that it ran. */
final class Report {
    private final String printed;

    Report(String printed) {
        this.printed = printed;
    }

    String text(String name) {
        String start = name + ": ";
        return printed.lines()
            .filter(line -> line.startsWith(start))
            .map(line -> line.substring(start.length()))
            .findFirst()
            .orElseThrow(() -> new AssertionError("No " + name + " in:\n" + printed));
    }

    double number(String name) {
        return Double.parseDouble(text(name));
    }

    /** Lists the entries of the program's class path whose file names match a regular expression. */
    List<Path> jars(String pattern) {
        return Stream.of(text("class path").split(File.pathSeparator))
            .map(Path::of)
            .filter(jar -> jar.getFileName().toString().matches(pattern))
            .collect(toList());
    }
}

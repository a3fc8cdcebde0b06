package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.Repository;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.Nd4jCpu;

/** The generated sources and the table of names are up to date. With {@code UPDATE_DOCS=1} they are rewritten. */
final class GeneratedFilesTest {
    private static final String TABLE_HEADING = "## Every name\n";
    private static final String CURRENT = "M2.1";
    private static final String OLD = "0.9";

    private static String resource(String name) throws IOException {
        try (InputStream contents = GeneratedFilesTest.class.getResourceAsStream("/native-ops/" + name)) {
            return new String(contents.readAllBytes(), StandardCharsets.UTF_8).replaceAll("(?m)^#.*\\R", "");
        }
    }

    private static void assertCurrent(Path file, String expected) throws IOException {
        if (System.getenv("UPDATE_DOCS") != null) {
            Files.writeString(file, expected);
        }
        assertTrue(expected.equals(Files.readString(file)),
                file + " is stale. Run: UPDATE_DOCS=1 ./gradlew :tests:test --tests '*GeneratedFilesTest'");
    }

    @ParameterizedTest
    @EnumSource(TypedCallSources.Element.class)
    void thePerTypeMethodsFollowTheirTable(TypedCallSources.Element element) throws IOException {
        Path file = Repository.resolve("java/backend/src/main/java/dev/nd4jrust/nativeops")
                .resolve(element.className() + ".java");
        assertCurrent(file, TypedCallSources.source(element, resource("typed-calls.txt")));
    }

    @Test
    void theGuideListsEveryName() throws IOException {
        Path page = Repository.resolve("docs/native-ops.md");
        String text = Files.readString(page);
        assertCurrent(page, text.substring(0, text.indexOf(TABLE_HEADING)) + TABLE_HEADING + tables());
    }

    private static Set<String> namesOf(Class<?> type) {
        return CoverageTest.methods(type).map(Method::getName).collect(Collectors.toCollection(TreeSet::new));
    }

    private static Map<String, Set<String>> versions() throws IOException {
        Map<String, Set<String>> versions = new LinkedHashMap<>(Map.of(CURRENT, namesOf(NativeOps.class)));
        for (String section : resource("names.txt").strip().split("\\R\\R")) {
            Set<String> names = new TreeSet<>();
            for (String word : section.split(":")[1].strip().split("\\s+")) {
                if (word.equals("+")) {
                    names.addAll(versions.get(CURRENT));
                } else if (word.startsWith("-")) {
                    names.remove(word.substring(1));
                } else {
                    names.add(word);
                }
            }
            versions.put(section.split(":")[0], names);
        }
        return versions;
    }

    private static Map<String, String> notes() throws IOException {
        Map<String, String> notes = new HashMap<>();
        resource("notes.txt").lines().filter(line -> !line.isBlank()).map(line -> line.split(": ", 2))
                .forEach(parts -> Arrays.stream(parts[0].split(" ")).forEach(name -> notes.put(name, parts[1])));
        return notes;
    }

    private static String tables() throws IOException {
        Map<String, Set<String>> versions = versions();
        Map<String, String> notes = notes();
        Map<String, List<String>> versionsOfName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        StringBuilder page = new StringBuilder("\n`GeneratedFilesTest` writes this section.\n\n");
        page.append("| Version | Names | Present | With a note |\n|---|---|---|---|\n");
        versions.forEach((version, names) -> {
            Set<String> present = namesOf(version.equals(OLD) ? Nd4jCpu.NativeOps.class : Nd4jCpu.class);
            present.retainAll(names);
            for (String name : names) {
                assertEquals(!present.contains(name), notes.getOrDefault(name, "")
                        .startsWith("absent"), name + " is absent");
                versionsOfName.computeIfAbsent(name, absent -> new ArrayList<>()).add(version);
            }
            long noted = names.stream().filter(notes::containsKey).count();
            page.append(row(version, names.size(), present.size(), noted));
        });
        assertTrue(versionsOfName.keySet().containsAll(notes.keySet()), "a note is about no name");
        page.append("\n| Name | Versions | Status |\n|---|---|---|\n");
        versionsOfName.forEach((name, in) -> page.append(row("`" + name + "`", String.join(", ", in),
                notes.getOrDefault(name, "yes"))));
        return page.toString();
    }

    private static String row(Object... cells) {
        return Arrays.stream(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}

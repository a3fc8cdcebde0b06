package dev.nd4jrust.tests.manual;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.Repository;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.commonmark.node.FencedCodeBlock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the README and the docs against the code. */
final class ManualTest {
    private static final String SETTING = "(nd4j\\.rust\\.[a-z.-]+|ND4J_RUST_\\w+)";

    private static List<Path> files(String folder, String pattern) throws IOException {
        try (Stream<Path> files = Files.walk(Repository.resolve(folder))) {
            return files.filter(file -> file.toUri().getPath().matches(pattern)).collect(Collectors.toList());
        }
    }

    private static List<Path> pages() throws IOException {
        List<Path> pages = new ArrayList<>(files("docs", ".*\\.md"));
        pages.addAll(List.of(Repository.resolve("README.md"), Repository.resolve("CHANGELOG.md")));
        return pages;
    }

    private static String sources(String... folders) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String folder : folders) {
            for (Path file : files(folder, ".*/src/.*\\.(java|rs)")) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }

    private static String unindented(String code) {
        return code.lines().map(String::strip).collect(Collectors.joining("\n"));
    }

    private static Set<String> settings(String pattern, String text) {
        Set<String> names = new TreeSet<>();
        Pattern.compile(pattern).matcher(text).results().forEach(match -> names.add(match.group(1)));
        return names;
    }

    private static void assertCompiles(Path page, String snippet, Path folder) throws IOException {
        String template = Files.readString(Repository.resolve("tests/src/test/resources/manual/Snippet.template"));
        Path source = Files.writeString(folder.resolve("Snippet.java"), template.replace("SNIPPET", snippet));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors,
                "-proc:none", "-encoding", "UTF-8", source.toString());
        assertEquals(0, status, page + " has a snippet that neither quotes a source file nor compiles:\n" + errors);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void relativeLinksResolve(Path page) throws IOException {
        for (String link : Page.read(page).links) {
            URI address = URI.create(link);
            if (!address.isAbsolute()) {
                Path target = address.getPath().isEmpty() ? page : page.resolveSibling(address.getPath());
                assertTrue(Files.exists(target), page + " links to no file: " + link);
                assertTrue(address.getFragment() == null || Page.read(target).anchors.contains(address.getFragment()),
                        page + " links to no heading: " + link);
            }
        }
    }

    @Test
    void snippetsQuoteASourceFileOrCompile(@TempDir Path folder) throws IOException {
        String quotable = unindented(sources("java", "rust", "tests/src"));
        for (Path page : pages()) {
            for (FencedCodeBlock block : Page.read(page).blocks) {
                String code = block.getLiteral();
                if (block.getInfo().equals("rust")) {
                    assertTrue(quotable.contains(unindented(code)), page + " quotes no source file:\n" + code);
                } else if (block.getInfo().equals("java") && !quotable.contains(unindented(code))) {
                    assertCompiles(page, code, folder);
                }
            }
        }
    }

    @Test
    void theTableHasTheSettingsThatTheCodeNames() throws IOException {
        assertEquals(settings('"' + SETTING + '"', sources("java/backend", "java/jcudnn", "rust")),
                settings(SETTING, Files.readString(Repository.resolve("docs/settings.md"))));
    }
}

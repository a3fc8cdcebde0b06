package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.Test;
import org.nd4j.nativeblas.Nd4jCpu;

/** Each native method has its export, each export its method, and each method of {@code Nd4jCpu} a test. */
final class CoverageTest {
    private static final String EXPORT_PREFIX = "Java_org_nd4j_nativeblas_";
    private static final String OWNERS = "(?:org/nd4j/nativeblas/N[\\w$]+|dev/nd4jrust/nativeops/\\w+Calls)";
    private static final Pattern CALL = Pattern.compile(
            "Methodref .*// +" + OWNERS + "\\.(\\w+:\\S+)");

    /** Release 0.9's per-type methods, which {@link OldCallsTest} calls by reflection and counts for itself. */
    static Stream<Method> generatedMethods() {
        return Arrays.stream(TypedCallSources.Element.values())
                .flatMap(element -> methods(Nd4jCpu.NativeOps.class)
                        .filter(method -> method.getDeclaringClass().getSimpleName().equals(element.className())));
    }

    static Stream<Method> methods(Class<?> type) {
        return Arrays.stream(type.getMethods()).filter(method -> method.getDeclaringClass() != Object.class);
    }

    private static Path location(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** The class files in a folder or below it. */
    private static List<Path> classFiles(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".class")).collect(Collectors.toList());
        }
    }

    private static Set<String> nativeMethods() throws IOException, URISyntaxException, ClassNotFoundException {
        Path root = location(Nd4jCpu.class);
        Set<String> names = new TreeSet<>();
        try (FileSystem jar = Files.isDirectory(root) ? null : FileSystems.newFileSystem(root, (ClassLoader) null)) {
            for (Path file : classFiles((jar == null ? root : jar.getPath("/")).resolve("org/nd4j/nativeblas"))) {
                String type = file.getFileName().toString().replace(".class", "");
                Arrays.stream(Class.forName("org.nd4j.nativeblas." + type, false, Nd4jCpu.class.getClassLoader())
                        .getDeclaredMethods())
                        .filter(method -> Modifier.isNative(method.getModifiers()))
                        .forEach(method -> names.add(EXPORT_PREFIX + mangled(type) + "_" + mangled(method.getName())));
            }
        }
        return names;
    }

    private static String mangled(String name) {
        return name.replace("_", "_1").replace("$", "_00024");
    }

    /** The library that the loader takes: one on the library path, or else the jar's. */
    private static InputStream library() throws IOException {
        String name = System.mapLibraryName("nd4jrust");
        for (String folder : System.getProperty("java.library.path").split(File.pathSeparator)) {
            if (Files.exists(Path.of(folder, name))) {
                return Files.newInputStream(Path.of(folder, name));
            }
        }
        return Nd4jCpu.class.getResourceAsStream(Loader.getPlatform() + "/" + name);
    }

    /** Each format of library has its symbols' names between zeros. Mach-O puts an underscore first. */
    private static Set<String> exports() throws IOException {
        try (InputStream library = library()) {
            String bytes = new String(library.readAllBytes(), StandardCharsets.ISO_8859_1);
            return Pattern.compile("\0_?(" + EXPORT_PREFIX + "\\w+)(?=\0)").matcher(bytes).results()
                    .map(symbol -> symbol.group(1))
                    .collect(Collectors.toCollection(TreeSet::new));
        }
    }

    private static <T> List<T> missing(Collection<T> wanted, Collection<T> present) {
        return wanted.stream().filter(each -> !present.contains(each)).collect(Collectors.toList());
    }

    @Test
    void nativeMethodsAndExportsMatch() throws IOException, URISyntaxException, ClassNotFoundException {
        Set<String> methods = nativeMethods();
        Set<String> exports = exports();
        assertTrue(exports.contains(EXPORT_PREFIX + "RustOps_execute"));
        assertEquals(List.of(), missing(methods, exports), "native methods without an export");
        assertEquals(List.of(), missing(exports, methods), "exports without a native method");
    }

    /** The names and descriptors of the methods that the tests' constant pools refer to. */
    private static Set<String> calledMethods() throws IOException, URISyntaxException {
        List<String> arguments = new ArrayList<>(List.of("-v"));
        for (Path file : classFiles(location(CoverageTest.class))) {
            if (new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1).contains("org/nd4j/nativeblas/N")) {
                arguments.add(file.toString());
            }
        }
        StringWriter listing = new StringWriter();
        PrintWriter writer = new PrintWriter(listing);
        assertEquals(0, ToolProvider.findFirst("javap").orElseThrow()
                .run(writer, writer, arguments.toArray(String[]::new)));
        return CALL.matcher(listing.toString()).results().map(call -> call.group(1)).collect(Collectors.toSet());
    }

    @Test
    void eachMethodIsCalledByATest() throws IOException, URISyntaxException {
        Set<Method> generated = generatedMethods().collect(Collectors.toSet());
        Set<String> methods = Stream.concat(methods(Nd4jCpu.class), methods(Nd4jCpu.NativeOps.class))
                .filter(method -> !generated.contains(method))
                .map(method -> method.getName() + ":"
                        + MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .toMethodDescriptorString())
                .collect(Collectors.toCollection(TreeSet::new));
        assertEquals(List.of(), missing(methods, calledMethods()), "methods that no test calls");
    }
}

package dev.nd4jrust;

import com.sun.management.OperatingSystemMXBean;
import dev.nd4jrust.memory.Gpus;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.Platform;
import org.nd4j.nativeblas.RustCuda;
import org.nd4j.nativeblas.RustLibrary;
import org.nd4j.nativeblas.RustRuntime;

/**
 * Prints what a bug report needs. It is the jar's main class, and needs no other jar. On a program's class path it also
 * starts ND4J and JavaCPP. A line that cannot be had says why, and the rest still follow.
 */
public final class BugReport {
    private static final Pattern SETTING = Pattern.compile(
            "nd4j\\.rust\\..*|org\\.(bytedeco\\.javacpp|eclipse\\.deeplearning4j)\\..*|native\\.ops"
                    + "|ND4J_RUST_.*|BACKEND_PRIORITY_.*|OMP_NUM_THREADS|CUDA_VISIBLE_DEVICES|KOKKOS_TOOLS_LIBS");
    private static final String LABEL = "%-13s";
    private static final int MEBIBYTE_BITS = 20;

    private BugReport() {
    }

    /** Prints the report. It takes no arguments. */
    public static void main(String[] args) {
        print("Version", BugReport::version);
        print("Platform", () -> Platform.name() + " (" + properties("os.name", "os.version", "os.arch") + ")");
        print("Java", () -> properties("java.version", "java.vendor", "java.vm.name"));
        print("Processors", () -> Runtime.getRuntime().availableProcessors());
        print("Memory", BugReport::memory);
        print("Off-heap", BugReport::offHeapLimits);
        print("Settings", BugReport::settings);
        print("Library", BugReport::library);
        if (RustLibrary.file() != null) {
            RustLibrary.passedOver().forEach(reason -> print("Passed over", () -> reason));
            print("Device", () -> Gpus.IN_USE ? "cuda:" + Gpus.current() : "cpu");
            print("CPU", () -> RustRuntime.describe(-1));
            print("CUDA", BugReport::cuda);
        }
        if (BugReport.class.getResource("/org/nd4j/linalg/factory/Nd4j.class") == null) {
            print("ND4J", () -> "not on the class path");
        } else {
            print("ND4J", Dependencies::nd4j);
            print("JavaCPP", Dependencies::javaCpp);
        }
    }

    private static void print(String label, Callable<Object> fact) {
        String text;
        try {
            text = String.valueOf(fact.call());
        } catch (Exception | LinkageError | ServiceConfigurationError failure) {
            text = "FAILED: " + failure;
            for (Throwable cause = failure.getCause(); cause != null; cause = cause.getCause()) {
                text += "\nbecause of " + cause;
            }
        }
        String nextLine = System.lineSeparator() + String.format(LABEL, "");
        System.out.println(String.format(LABEL, label) + text.lines().collect(Collectors.joining(nextLine)));
    }

    /** The manifest would not do: a fat jar has another. */
    private static String version() throws IOException {
        try (InputStream text = BugReport.class.getResourceAsStream("version.txt")) {
            return "nd4j-rust " + new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
        }
    }

    private static String properties(String... names) {
        return Stream.of(names).map(System::getProperty).collect(Collectors.joining(", "));
    }

    private static String memory() {
        long machine = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalPhysicalMemorySize();
        return (machine >> MEBIBYTE_BITS) + " MiB in the machine or container, at most "
                + (Runtime.getRuntime().maxMemory() >> MEBIBYTE_BITS) + " MiB of heap";
    }

    private static String offHeapLimits() {
        return "arrays: " + limit("maxbytes", "maxBytes", "no limit of their own") + "; the whole process: "
                + limit("maxphysicalbytes", "maxPhysicalBytes", "15/16 of the memory");
    }

    private static String limit(String name, String alias, String byDefault) {
        String prefix = "org.bytedeco.javacpp.";
        return System.getProperty(prefix + alias, System.getProperty(prefix + name, byDefault));
    }

    /** Only the settings that bear on the backend: the others may hold secrets. */
    private static String settings() {
        Map<String, String> all = new TreeMap<>(System.getenv());
        System.getProperties().stringPropertyNames().forEach(name -> all.put(name, System.getProperty(name)));
        all.keySet().removeIf(SETTING.asMatchPredicate().negate());
        return all.isEmpty() ? "none" : all.entrySet().stream().map(Object::toString).collect(Collectors.joining("\n"));
    }

    private static Path library() {
        RustLibrary.load();
        return RustLibrary.file();
    }

    private static String cuda() {
        try {
            return IntStream.range(0, RustCuda.count()).mapToObj(RustCuda::describe).collect(Collectors.joining("\n"));
        } catch (RuntimeException unavailable) {
            return unavailable.getMessage();
        }
    }

    /** A class of its own, which the JVM links only if the dependencies are there. */
    private static final class Dependencies {
        private Dependencies() {
        }

        static String nd4j() {
            String others = OtherBackends.list().isEmpty() ? "" : "\nother backends: " + OtherBackends.list();
            int sum = Nd4j.createFromArray(1, 2, 3).sumNumber().intValue();
            return Nd4j.getBackend() + " gives 1 + 2 + 3 = " + sum + others;
        }

        static String javaCpp() throws IOException {
            return Objects.requireNonNullElse(Loader.getVersion(), "of unknown version") + ", "
                    + Loader.load(Pointer.class);
        }
    }
}

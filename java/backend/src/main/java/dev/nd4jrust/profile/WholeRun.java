package dev.nd4jrust.profile;

import dev.nd4jrust.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.nd4j.nativeblas.RustProfile;

/** The profiling that settings ask for, which lasts from the loading of the library until the JVM exits. */
public final class WholeRun {
    private static final String FOLDER = "nd4j.rust.profile";
    private static final String LEAKS = "nd4j.rust.profile.leaks";
    private static final String TOOLS = "KOKKOS_TOOLS_LIBS";
    private static final String OLD_TOOLS = "KOKKOS_PROFILE_LIBRARY";
    private static final String TOOL_ARGUMENTS = "KOKKOS_TOOLS_ARGS";

    private WholeRun() {
    }

    /**
     * Starts what is asked for. The loader calls it once, perhaps from the static initialiser of a class that counts
     * memory, so it uses none of those.
     *
     * @throws ExceptionInInitializerError if a setting cannot be met. ND4J would swallow an exception.
     */
    public static void start() {
        String folder = System.getProperty(FOLDER);
        if (folder != null) {
            profileInto(folder);
        }
        String variable = environment(TOOLS).isBlank() ? OLD_TOOLS : TOOLS;
        if (!environment(variable).isBlank()) {
            hostKokkosTool(variable);
        }
    }

    private static String environment(String variable) {
        return Objects.requireNonNullElse(System.getenv(variable), "");
    }

    /** As in Kokkos, only the first library is loaded: a filter tool loads the next one itself. */
    private static void hostKokkosTool(String variable) {
        String libraries = environment(variable);
        String first = libraries.split(";", 2)[0];
        if (first.isBlank()) {
            throw Settings.refusal(variable, libraries, "its first entry is empty");
        }
        try {
            RustProfile.startKokkosTool(first, environment(TOOL_ARGUMENTS));
        } catch (RuntimeException e) {
            throw Settings.refusal(variable, libraries, e.getMessage());
        }
        Runtime.getRuntime().addShutdownHook(new Thread(RustProfile::finishKokkosTool, "nd4j-rust-kokkos"));
    }

    private static void profileInto(String setting) {
        String leaks = System.getProperty(LEAKS, "true");
        if (!leaks.equals("true") && !leaks.equals("false")) {
            throw Settings.refusal(LEAKS, leaks, "the choices are true and false");
        }
        Path folder = createFolder(setting);
        Profile profile = new Profile(0);
        Allocations allocations = Boolean.parseBoolean(leaks) ? Allocations.track() : null;
        Thread writer = new Thread(() -> write(folder, profile, allocations), "nd4j-rust-profile");
        Runtime.getRuntime().addShutdownHook(writer);
    }

    /** A bad folder is better found before a long run than after it. */
    private static Path createFolder(String setting) {
        if (setting.isBlank()) {
            throw Settings.refusal(FOLDER, setting, "it must name a folder for the reports");
        }
        try {
            Path folder = Path.of(setting).toAbsolutePath();
            Reports.createFolder(folder);
            if (!Files.isWritable(folder)) {
                throw Settings.refusal(FOLDER, setting, "the folder is not writable");
            }
            return folder;
        } catch (IOException | InvalidPathException e) {
            throw Settings.refusal(FOLDER, setting, e);
        }
    }

    /** Loggers may have shut down by now, so this prints. */
    private static void write(Path folder, Profile profile, Allocations allocations) {
        profile.close();
        List<String> written = new ArrayList<>();
        write(folder.resolve("ops.txt"), profile.table()::write, written);
        write(folder.resolve("trace.json"), profile::writeTrace, written);
        if (allocations != null) {
            Snapshot alive = allocations.snapshot();
            write(folder.resolve("leaks.txt"), alive::write, written);
            write(folder.resolve("leaks.svg"), alive::writeFlameGraph, written);
            write(folder.resolve("allocations.svg"), allocations.everMade()::writeFlameGraph, written);
        }
        System.err.println("nd4j-rust wrote " + written + " in " + folder);
    }

    private static void write(Path file, Reports.Author author, List<String> written) {
        try {
            author.write(file);
            written.add(file.getFileName().toString());
        } catch (IOException e) {
            System.err.println("nd4j-rust could not write " + file + ": " + e);
        }
    }
}

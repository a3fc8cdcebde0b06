package dev.nd4jrust.profile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** How reports read their figures, and write names, quantities and files. */
public final class Reports {
    /** What could start a line, drive a terminal, reverse the text's direction or make XML ill-formed. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Cn}\\p{Zl}\\p{Zp}]");

    private static final int STEP = 1000;

    /** Fills a file. */
    interface Author {
        void write(Path draft) throws IOException;
    }

    private Reports() {
    }

    /** Reads figures from the native library. */
    public static JsonNode parseJson(String json) {
        try {
            return new ObjectMapper().readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Replaces a file's text, or leaves the file as it was. */
    public static void write(Path file, String text) throws IOException {
        replace(file, draft -> Files.writeString(draft, text));
    }

    /** Has {@code author} write a new file beside {@code file}, which takes its place only once it is whole. */
    static void replace(Path file, Author author) throws IOException {
        boolean exists = Files.exists(file);
        if (exists && !Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "is not a regular file");
        }
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        createFolder(target.getParent());
        Path draft = Files.createFile(target.resolveSibling(".nd4j-rust-" + UUID.randomUUID()));
        try {
            author.write(draft);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new IOException("Cannot write " + file + ": " + e.getMessage(), e);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Makes a folder and its parents. Before JDK 19, {@code createDirectories} refuses a link to one. */
    static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
    }

    /** Returns a user's name for something with its unprintable characters as Java escapes. */
    static String printable(String name) {
        return escape(UNPRINTABLE, name);
    }

    static String escape(Pattern characters, String text) {
        return characters.matcher(text).replaceAll(match -> {
            StringBuilder escapes = new StringBuilder();
            match.group().chars().forEach(unit -> escapes.append(String.format("\\u%04x", unit)));
            return Matcher.quoteReplacement(escapes.toString());
        });
    }

    static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, Math.abs(count) == 1 ? "" : "s");
    }

    static String size(long bytes) {
        return scaled(bytes, "B", "kB", "MB", "GB", "TB");
    }

    static String time(long nanos) {
        return scaled(nanos, "ns", "us", "ms", "s");
    }

    private static String scaled(long amount, String... units) {
        double value = amount;
        int unit = 0;
        while (Math.abs(value) >= STEP && unit < units.length - 1) {
            value /= STEP;
            unit++;
        }
        return String.format(Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", value, units[unit]);
    }
}

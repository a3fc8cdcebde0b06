package org.nd4j.nativeblas;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Names the system and the processor. It uses only the JDK, and so works with nothing else on the class path. */
public final class Platform {
    private static final boolean MUSL = hasLoadedMusl();

    private Platform() {
    }

    /**
     * Returns the name of the jar's folder for this platform, such as {@code macosx-arm64}. It is JavaCPP's name, which
     * {@code org.bytedeco.javacpp.platform} overrides, but that {@code linux} becomes {@code linux-musl} on musl.
     */
    public static String name() {
        String name = System.getProperty("org.bytedeco.javacpp.platform", system() + "-" + processor());
        return MUSL ? name.replace("linux-", "linux-musl-") : name;
    }

    /** Whether this process's C library is musl, as on Alpine Linux. */
    static boolean isMusl() {
        return MUSL;
    }

    private static String system() {
        String firstWord = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        return firstWord.equals("mac") ? "macosx" : firstWord;
    }

    private static String processor() {
        return System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "arm64");
    }

    /** The files that are installed do not tell: a system may have both C libraries. */
    private static boolean hasLoadedMusl() {
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            String files = new String(maps.readAllBytes(), StandardCharsets.ISO_8859_1);
            // Alpine's name for it, and that of the other systems. glibc's has a version.
            return files.contains("/ld-musl-") || files.contains("/libc.so\n");
        } catch (IOException notLinux) {
            return false;
        }
    }
}

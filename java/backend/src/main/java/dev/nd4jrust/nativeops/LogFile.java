package dev.nd4jrust.nativeops;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.nd4j.nativeblas.RustProfile;

/** One of the process's two logs, which the native library writes. Its file is made when it is first needed. */
final class LogFile {
    static final LogFile OPS = new LogFile("SD_OP_LOG_DIR", "nd4j_op_execution_");
    static final LogFile ALLOCATIONS = new LogFile("SD_ALLOCATION_LOG_DIR", "nd4j_allocations_");

    private static boolean logsOps;

    private final String folderVariable;
    private final String prefix;
    private Path path;
    private long number;

    private LogFile(String folderVariable, String prefix) {
        this.folderVariable = folderVariable;
        this.prefix = prefix;
    }

    static synchronized void setLogsOps(boolean enabled) throws IOException {
        RustProfile.setOpLog(enabled ? OPS.open() : 0);
        logsOps = enabled;
    }

    static synchronized boolean logsOps() {
        return logsOps;
    }

    /** Returns the log's number. Its name has a random part, so that nobody can lay a link in a shared folder. */
    synchronized long open() throws IOException {
        if (path == null) {
            Path folder = Path.of(System.getenv().getOrDefault(folderVariable, System.getProperty("java.io.tmpdir")));
            Path file = Files.createTempFile(folder, prefix + ProcessHandle.current().pid() + "_", ".log");
            number = RustProfile.openLog(file.toString());
            path = file.toAbsolutePath();
        }
        return number;
    }

    /** Returns the file's name, or nothing if there is none yet. */
    synchronized String path() {
        return path == null ? "" : path.toString();
    }

    synchronized void sync() throws IOException {
        if (path != null) {
            RustProfile.syncLog(number);
        }
    }

    /** Returns the first or last {@code mostBytes}, or all if that is 0. */
    synchronized String read(long mostBytes, boolean fromEnd) throws IOException {
        if (mostBytes < 0) {
            throw new IllegalArgumentException("maxBytes must not be negative, but is " + mostBytes);
        }
        if (path == null) {
            return "";
        }
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            long length = file.length();
            byte[] text = new byte[Math.toIntExact(mostBytes == 0 ? length : Math.min(mostBytes, length))];
            file.seek(fromEnd ? length - text.length : 0);
            file.readFully(text);
            return new String(text, StandardCharsets.UTF_8);
        }
    }
}

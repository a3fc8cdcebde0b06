package dev.nd4jrust.tests.reference;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;

/** A child JVM that runs tasks. It starts with the first, and is replaced if it dies. */
public final class ServingJvm {
    private static final boolean TIMED = Boolean.getBoolean("reference.timed");
    private static final int TIMEOUT_MILLIS = TIMED ? 15_000 : 300_000;

    /** Under emulation, the reference runs on the real machine's JVM. */
    private static final String JAVA =
            System.getProperty("reference.java", Path.of(System.getProperty("java.home"), "bin", "java").toString());

    private final String name;
    private final String classPath;
    private final List<String> flags;
    private Process process;
    private Socket socket;

    /** Describes a JVM whose class path holds these tests. The name is for error messages. */
    public ServingJvm(String name, String classPath, String... flags) {
        this.name = name;
        this.classPath = classPath;
        this.flags = List.of(flags);
    }

    /** Runs a task. Throws {@link IllegalStateException} if it throws there, or ends that JVM. */
    public synchronized <T> T call(Reference.Task<T> task) {
        // An earlier task may have corrupted the heap, so only a fresh JVM's death fails a test.
        Object reply = exchange(task, TIMED ? 1 : 2);
        if (reply instanceof Throwable) {
            throw new IllegalStateException(name + " threw " + reply, (Throwable) reply);
        }
        @SuppressWarnings("unchecked")
        T result = (T) reply;
        return result;
    }

    private void start() throws IOException {
        // A socket carries the calls because libnd4j prints to the standard streams.
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ProcessBuilder builder = new ProcessBuilder(
                    JAVA,
                    "-Xmx1g",
                    "-XX:+UseSerialGC",
                    TIMED ? "-Xbatch" : "-XX:TieredStopAtLevel=1",
                    "-XX:+SuppressFatalErrorMessage",
                    "-XX:-CreateCoredumpOnCrash");
            builder.command().addAll(flags);
            builder.command().addAll(
                    List.of("-cp", classPath, ReferenceServer.class.getName(),
                            Integer.toString(server.getLocalPort())));
            if (!TIMED) {
                builder.environment().put("OMP_NUM_THREADS", "1");
            }
            builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectError(ProcessBuilder.Redirect.INHERIT);
            process = builder.start();
            server.setSoTimeout(TIMEOUT_MILLIS);
            socket = server.accept();
        }
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
    }

    private Object exchange(Reference.Task<?> task, int attempts) {
        try {
            return exchange(task);
        } catch (IOException lost) {
            if (attempts == 1) {
                throw new IllegalStateException(name + "'s JVM gave no answer: " + lost, lost);
            }
            return exchange(task, attempts - 1);
        }
    }

    private Object exchange(Reference.Task<?> task) throws IOException {
        if (socket == null) {
            start();
        }
        try {
            send(socket, task);
            return receive(socket);
        } catch (IOException lost) {
            Socket dead = socket;
            socket = null;
            process.destroyForcibly();
            dead.close();
            throw lost;
        }
    }

    static void send(Socket socket, Object message) throws IOException {
        ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        out.writeObject(message);
        out.flush();
    }

    static Object receive(Socket socket) throws IOException {
        try {
            return new ObjectInputStream(new BufferedInputStream(socket.getInputStream())).readObject();
        } catch (ClassNotFoundException missing) {
            throw new IOException(missing);
        }
    }
}

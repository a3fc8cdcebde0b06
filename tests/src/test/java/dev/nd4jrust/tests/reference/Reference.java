package dev.nd4jrust.tests.reference;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Runs code on nd4j-native, in one child JVM that serves all tests and is replaced if it dies.
 *
 * <pre>{@code
 * Reference.Task<Values> task = () -> Values.of(Nd4j.linspace(1, 4, 4).mul(2));
 * assertAgree("mul", Reference.call(task), task.run());
 * }</pre>
 *
 * <p>The system property {@code reference.classpath} gives the child's class path: these tests and nd4j-native. The
 * child is made to start quickly and to use one thread, unless {@code reference.timed} asks for its full speed.
 */
public final class Reference {
    private static final boolean TIMED = Boolean.getBoolean("reference.timed");
    private static final int TIMEOUT_MILLIS = TIMED ? 15_000 : 300_000;

    private static Reference current;

    private final Process process;
    private final Socket socket;

    /**
     * Work for either backend. What it captures and returns crosses between JVMs, so use {@link Values}, not arrays.
     *
     * @param <T> the result, which must be serialisable
     */
    public interface Task<T> extends Serializable {
        /** Does the work on the running backend. */
        T run();
    }

    private Reference() throws IOException {
        String classPath = Objects.requireNonNull(System.getProperty("reference.classpath"), "reference.classpath");
        // A socket carries the calls because libnd4j prints to the standard streams.
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ProcessBuilder builder = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Xmx1g",
                    "-XX:+UseSerialGC",
                    TIMED ? "-Xbatch" : "-XX:TieredStopAtLevel=1",
                    "-XX:+SuppressFatalErrorMessage",
                    "-XX:-CreateCoredumpOnCrash",
                    "-cp",
                    classPath,
                    ReferenceServer.class.getName(),
                    Integer.toString(server.getLocalPort()));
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

    /** Runs a task on nd4j-native. Throws {@link IllegalStateException} if it throws there, or ends that JVM. */
    public static synchronized <T> T call(Task<T> task) {
        // An earlier task may have corrupted the heap, so only a fresh JVM's death fails a test.
        Object reply = exchange(task, TIMED ? 1 : 2);
        if (reply instanceof Throwable) {
            throw new IllegalStateException("nd4j-native threw " + reply, (Throwable) reply);
        }
        @SuppressWarnings("unchecked")
        T result = (T) reply;
        return result;
    }

    private static Object exchange(Task<?> task, int attempts) {
        try {
            return exchange(task);
        } catch (IOException lost) {
            if (attempts == 1) {
                throw new IllegalStateException("nd4j-native's JVM gave no answer: " + lost, lost);
            }
            return exchange(task, attempts - 1);
        }
    }

    private static Object exchange(Task<?> task) throws IOException {
        if (current == null) {
            current = new Reference();
        }
        try {
            send(current.socket, task);
            return receive(current.socket);
        } catch (IOException lost) {
            Reference dead = current;
            current = null;
            dead.process.destroyForcibly();
            dead.socket.close();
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

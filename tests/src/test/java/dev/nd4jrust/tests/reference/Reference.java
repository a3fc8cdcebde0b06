package dev.nd4jrust.tests.reference;

import java.io.Serializable;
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
    private static ServingJvm jvm;

    /**
     * Work for either backend. What it captures and returns crosses between JVMs, so use {@link Values}, not arrays.
     *
     * @param <T> the result, which must be serialisable
     */
    public interface Task<T> extends Serializable {
        /** Does the work on the running backend. */
        T run();
    }

    private Reference() {
    }

    /** Returns the child's class path. */
    public static String classPath() {
        return Objects.requireNonNull(System.getProperty("reference.classpath"), "reference.classpath");
    }

    /** Runs a task on nd4j-native. Throws {@link IllegalStateException} if it throws there, or ends that JVM. */
    public static synchronized <T> T call(Task<T> task) {
        if (jvm == null) {
            jvm = new ServingJvm("nd4j-native", classPath());
        }
        return jvm.call(task);
    }
}

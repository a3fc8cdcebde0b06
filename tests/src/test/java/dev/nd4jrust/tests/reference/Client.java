package dev.nd4jrust.tests.reference;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.nd4jrust.memory.Gpus;
import java.io.File;

/** Runs code on nd4j-native's own Java classes, with our {@code NativeOps} under them in place of libnd4j's. */
public final class Client {
    private static ServingJvm jvm;

    private Client() {
    }

    /** Runs a task. The tests on CUDA have no nd4j-native, and leave it out. */
    public static synchronized <T> T call(Reference.Task<T> task) {
        assumeFalse(Gpus.IN_USE);
        if (jvm == null) {
            jvm = new ServingJvm(
                    "nd4j-native on Nd4jCpu",
                    System.getProperty("java.class.path") + File.pathSeparator + Reference.classPath(),
                    "-Dnative.ops=org.nd4j.nativeblas.Nd4jCpu",
                    "-Djava.library.path=" + System.getProperty("java.library.path"));
        }
        return jvm.call(task);
    }
}

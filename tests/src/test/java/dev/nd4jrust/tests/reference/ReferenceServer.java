package dev.nd4jrust.tests.reference;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** The child JVM of a {@link ServingJvm}. It ends when the tests' JVM does. */
public final class ReferenceServer {
    private ReferenceServer() {
    }

    /** Serves the parent that listens on the loopback port {@code args[0]}. */
    public static void main(String[] args) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            while (true) {
                ServingJvm.send(socket, attempt((Reference.Task<?>) ServingJvm.receive(socket)));
            }
        } catch (EOFException parentGone) {
            System.exit(0);
        }
    }

    private static Object attempt(Reference.Task<?> task) {
        try {
            return task.run();
        } catch (RuntimeException | Error failure) {
            return failure;
        }
    }
}

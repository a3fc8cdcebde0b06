package dev.nd4jrust.tests.loading;

import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs applications in class loaders of their own, which share only the JDK. */
final class Container {
    private static final int DEPLOYMENTS = 3;

    private Container() {
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("together")) {
            runTogether();
        } else if (args[0].equals("inTurn")) {
            for (int deployment = 0; deployment < DEPLOYMENTS; deployment++) {
                runSum();
                System.gc();
            }
        } else {
            // The first only asks, and shows that nothing else holds such a class loader.
            for (String method : List.of("file", "load")) {
                Reference<ClassLoader> dropped = callLoader(method);
                System.gc();
                System.out.println(method + ": " + (dropped.get() == null ? "collected" : "kept"));
            }
        }
    }

    private static void runTogether() throws Exception {
        Callable<Void> application = Container::runSum;
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> run : threads.invokeAll(List.of(application, application))) {
                run.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private static Void runSum() throws IOException, ReflectiveOperationException {
        try (URLClassLoader loader = newLoader()) {
            Thread.currentThread().setContextClassLoader(loader);
            loader.loadClass(Sum.class.getName()).getMethod("main", String[].class).invoke(null, (Object) null);
        } finally {
            Thread.currentThread().setContextClassLoader(Container.class.getClassLoader());
        }
        return null;
    }

    private static Reference<ClassLoader> callLoader(String method) throws IOException, ReflectiveOperationException {
        try (URLClassLoader loader = newLoader()) {
            loader.loadClass("org.nd4j.nativeblas.RustLibrary").getMethod(method).invoke(null);
            return new WeakReference<>(loader);
        }
    }

    private static URLClassLoader newLoader() throws IOException {
        List<URL> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            entries.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(entries.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
    }
}

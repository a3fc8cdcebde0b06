package dev.nd4jrust.benchmarks;

import dev.nd4jrust.examples.models.Architecture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The same number of calls made by one Java thread, and shared between eight that have operands of their own. */
final class ThreadWorkloads {
    private static final int MANY = 8;

    private ThreadWorkloads() {
    }

    static List<Workload> all() {
        List<Workload> rows = new ArrayList<>();
        add(rows, 40_000, "small adds", () -> {
            INDArray x = Operands.positive(1, 12, 12);
            return () -> x.add(x);
        });
        add(rows, 80, "products of 256x256", () -> {
            INDArray x = Operands.positive(1, 256, 256);
            return () -> x.mmul(x);
        });
        add(rows, 40, "LeNet inferences at batch 8", () -> ModelWorkloads.infer(Architecture.LENET, 8));
        return rows;
    }

    private static void add(List<Workload> rows, int calls, String name, Supplier<Workload.Call> setUp) {
        rows.add(new Workload(calls + " " + name + ", 1 thread", () -> shared(1, calls, setUp)));
        rows.add(new Workload(calls + " " + name + ", " + MANY + " threads", () -> shared(MANY, calls, setUp)));
    }

    private static Workload.Call shared(int threads, int calls, Supplier<Workload.Call> setUp) {
        List<Workload.Call> shares = new ArrayList<>();
        while (shares.size() < threads) {
            shares.add(setUp.get());
        }
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        return () -> {
            List<CompletableFuture<Object>> running = new ArrayList<>();
            for (Workload.Call call : shares) {
                running.add(CompletableFuture.supplyAsync(() -> repeat(call, calls / threads), pool));
            }
            running.forEach(CompletableFuture::join);
            return running.get(0).join();
        };
    }

    private static Object repeat(Workload.Call call, int times) {
        Object last = null;
        for (int k = 0; k < times; k++) {
            last = call.run();
        }
        return last;
    }
}

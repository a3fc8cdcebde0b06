package dev.nd4jrust.benchmarks;

import dev.nd4jrust.memory.Gpus;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** Runs one group's workloads on whichever backend is on the class path, at the bidding of a {@link Contestant}. */
public final class Worker {
    /** Starts each reply, to tell it from what a backend prints. */
    static final String REPLY = "reply ";

    static final int CHECKED_CALLS = 2;
    static final int CHECKED_ELEMENTS = 200;
    /** A prime, by which the checked elements are apart. */
    static final long SAMPLE_STEP = 104_729;

    private final Group group;
    private final boolean onGpu;
    private Workload.Call call;
    private Timer timer;
    /** Holding the last result keeps the compiler from dropping the work that made it. */
    private Object last;

    private Worker(Group group, boolean onGpu) {
        this.group = group;
        this.onGpu = onGpu;
    }

    /** Takes the group's name and the device's, then answers each line of its input with a line of numbers. */
    public static void main(String[] args) throws IOException {
        Worker worker = new Worker(Group.valueOf(args[0]), !args[1].equals("cpu"));
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String command = commands.readLine(); command != null; command = commands.readLine()) {
            DoubleStream numbers = worker.obey(command.split("\t"));
            System.out.println(numbers.mapToObj(Double::toString).collect(Collectors.joining(" ", REPLY, "")));
        }
        System.exit(0);
    }

    private DoubleStream obey(String[] command) throws IOException {
        switch (command[0]) {
            case "prepare":
                return prepare(group.workloads().get(Integer.parseInt(command[1])));
            case "trial":
                return DoubleStream.of(timer.trialNanos());
            case "time":
                return DoubleStream.of(timer.medianNanos());
            case "memory":
                return DoubleStream.of(group.has(Group.Trait.SPAWNS) ? Double.NaN : peakResidentBytes());
            default:
                throw new IllegalArgumentException("Unknown command " + command[0]);
        }
    }

    /** Sets a workload up and samples its first results. A second training step shows the first one's gradients. */
    private DoubleStream prepare(Workload workload) {
        call = workload.setUp();
        timer = new Timer(this::runOnce, this::finish, group.windowNanos());
        last = null;
        Nd4j.getRandom().setSeed(1);
        DoubleStream.Builder samples = DoubleStream.builder();
        try {
            for (int k = 0; k < CHECKED_CALLS; k++) {
                runOnce();
                sample(last).forEach(samples);
            }
        } catch (RuntimeException | BlasException failure) {
            // It agrees with nothing, and the worker lives on for the next row.
            System.err.println(workload.name() + " throws " + failure);
            return DoubleStream.of(Double.NaN);
        }
        return samples.build();
    }

    private void runOnce() {
        Object previous = last;
        last = call.run();
        // An in-place call returns its operand every time, and that must stay open.
        if (group.has(Group.Trait.CLOSES_RESULTS) && previous != last && previous instanceof INDArray) {
            INDArray array = (INDArray) previous;
            if (array.closeable()) {
                array.close();
            }
        }
    }

    private void finish() {
        if (onGpu) {
            Gpus.synchronise();
        }
    }

    private static DoubleStream sample(Object result) {
        if (result instanceof Supplier) {
            return sample(((Supplier<?>) result).get());
        }
        if (result instanceof Number) {
            return DoubleStream.of(((Number) result).doubleValue());
        }
        INDArray array = (INDArray) result;
        DoubleStream elements = LongStream.range(0, CHECKED_ELEMENTS)
                .mapToDouble(k -> array.getDouble(Shape.ind2subC(array.shape(), k * SAMPLE_STEP % array.length())));
        return DoubleStream.concat(Arrays.stream(array.shape()).asDoubleStream(), elements);
    }

    /** NaN where the system does not tell, which is everywhere but on Linux. */
    private static double peakResidentBytes() throws IOException {
        Path status = Path.of("/proc/self/status");
        if (!Files.exists(status)) {
            return Double.NaN;
        }
        String peak = Files.readAllLines(status).stream().filter(line -> line.startsWith("VmHWM")).findAny().get();
        return 1024.0 * Long.parseLong(peak.replaceAll("\\D", ""));
    }
}

package dev.nd4jrust.benchmarks;

import dev.nd4jrust.benchmarks.GpuRow.Sizes;
import dev.nd4jrust.memory.Gpus;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Times nd4j-rust on a GPU, and prints each figure beside its target for an H100. The device is chosen once for a JVM,
 * so the rows for the CPU, and those without cuBLAS, run in JVMs of their own.
 */
public final class GpuBenchmark {
    private static final String USAGE = "Options: --tiny, --peak GIGABYTES_PER_SECOND (3350, as an H100 SXM has)";
    private static final Set<GpuRow> PRODUCTS = EnumSet.range(GpuRow.PRODUCT_FLOAT, GpuRow.PRODUCT_BFLOAT16);

    private Sizes sizes = Sizes.FULL;
    private double peakBandwidth = 3350;

    private GpuBenchmark(String[] args) {
        for (int k = 0; k < args.length; k++) {
            if (args[k].equals("--tiny")) {
                sizes = Sizes.TINY;
            } else if (args[k].equals("--peak") && k + 1 < args.length) {
                peakBandwidth = Double.parseDouble(args[++k]);
            } else {
                throw new IllegalArgumentException("Cannot use " + args[k] + ". " + USAGE);
            }
        }
    }

    /** Takes {@code --tiny}, to rehearse, and {@code --peak} with the GPU's memory bandwidth in GB/s. */
    public static void main(String[] args) throws IOException {
        GpuBenchmark benchmark = new GpuBenchmark(args);
        if (!Gpus.IN_USE) {
            throw new IllegalStateException("Select a GPU with -D" + Gpus.PROPERTY + "=cuda");
        }
        System.out.println(Nd4j.getBackend().buildInfo());
        benchmark.streaming();
        benchmark.products();
        print("%nHost time of a small op (target: under 6 us): %.2f us",
                GpuRow.SMALL_OP.medianNanos(benchmark.sizes) / 1e3);
        benchmark.training();
    }

    private void streaming() {
        print("%nFLOAT %d x %<d (target: 80%% of %.0f GB/s)", sizes.streamedSide, peakBandwidth);
        double bytes = (double) sizes.streamedSide * sizes.streamedSide * Float.BYTES;
        for (GpuRow row : EnumSet.range(GpuRow.ADD, GpuRow.SOFTMAX)) {
            double bandwidth = row.passes * bytes / row.medianNanos(sizes);
            print("  %-20s %8.1f GB/s %4.0f%%", row, bandwidth, 100 * bandwidth / peakBandwidth);
        }
    }

    private void products() throws IOException {
        String gpu = "cuda:" + Gpus.current();
        Map<GpuRow, Double> own = inOtherJvm(PRODUCTS, gpu, Map.of("ND4J_RUST_CUBLAS", "0"));
        print("%nProducts of side %d, in TFLOP/s (target: own kernels at 50%% of cuBLAS)", sizes.productSide);
        double operations = 2 * Math.pow(sizes.productSide, 3);
        for (GpuRow row : PRODUCTS) {
            double nanos = row.medianNanos(sizes);
            print("  %-20s %8.2f by default %8.2f on own kernels %4.0f%%",
                    row, operations / nanos / 1e3, operations / own.get(row) / 1e3, 100 * nanos / own.get(row));
        }
        Path libraries = Path.of("/proc/self/maps");
        if (Files.exists(libraries)) {
            boolean loaded = Files.readString(libraries).contains("libcublas");
            print(loaded ? "  The default is cuBLAS." : "  cuBLAS was not used: both columns are our own kernels.");
        }
    }

    private void training() throws IOException {
        GpuRow row = GpuRow.RESIDUAL_CNN;
        double gpu = row.medianNanos(sizes);
        double cpu = inOtherJvm(Set.of(row), "cpu", Map.of()).get(row);
        print("%nResidual CNN, a step of batch %d (target: 20 times the CPU): GPU %.2f ms, CPU %.2f ms, %.1f times",
                sizes.batch, gpu / 1e6, cpu / 1e6, cpu / gpu);
    }

    private Map<GpuRow, Double> inOtherJvm(Set<GpuRow> rows, String device, Map<String, String> settings)
            throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        builder.command().addAll(List.of("-cp", System.getProperty("java.class.path")));
        builder.command().addAll(List.of("-D" + Gpus.PROPERTY + "=" + device, Child.class.getName(), sizes.name()));
        rows.forEach(row -> builder.command().add(row.name()));
        builder.environment().putAll(settings);
        Process process = builder.redirectErrorStream(true).start();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("The JVM that timed " + rows + " on " + device + " failed: " + printed);
        }
        Map<GpuRow, Double> nanos = new EnumMap<>(GpuRow.class);
        printed.lines()
                .filter(line -> line.startsWith(Worker.REPLY))
                .map(line -> line.split(" "))
                .forEach(words -> nanos.put(GpuRow.valueOf(words[1]), Double.parseDouble(words[2])));
        return nanos;
    }

    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    /** Takes the sizes and the rows, and prints each row's time. */
    static final class Child {
        private Child() {
        }

        public static void main(String[] args) {
            for (String row : List.of(args).subList(1, args.length)) {
                System.out.println(Worker.REPLY + row + " " + GpuRow.valueOf(row).medianNanos(Sizes.valueOf(args[0])));
            }
        }
    }
}

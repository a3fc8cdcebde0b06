package dev.nd4jrust.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * One group's contestants. They take turns row by row, so that a busy spell of the machine falls on all, and each is
 * timed only once its results agree with ours. nd4j-native is credited with its fastest build and settings for each
 * row, and with its smallest peak of memory.
 */
final class Contest implements AutoCloseable {
    private static final double TOLERANCE = 2e-3;
    /** How many of nd4j-native's builds and settings go on from a short trial to a full timing. */
    private static final int FINALISTS = 2;

    private final Group group;
    private final Contestant ours;
    private final List<Contestant> references;
    private final Contestant oursOnAvx2;
    private final Contestant pytorch;

    /** {@code python} is an interpreter that has PyTorch, or null. */
    Contest(Group group, boolean withReferences, boolean withAvx2, String python) throws IOException {
        this.group = group;
        ours = Contestant.ours(group, Map.of());
        references = withReferences && !group.has(Group.Trait.OURS_ONLY) ? Contestant.references(group) : List.of();
        oursOnAvx2 = withAvx2 ? Contestant.ours(group, Map.of("ND4J_RUST_SIMD", "avx2")) : null;
        pytorch = python != null && group.has(Group.Trait.PYTORCH) ? Contestant.pytorch(python, group) : null;
    }

    Result run(int row) throws IOException {
        Workload workload = group.workloads().get(row);
        Result result = new Result(workload.name());
        double[] ourSamples = ours.prepare(row);
        if (Arrays.stream(ourSamples).anyMatch(Double::isNaN)) {
            throw new IllegalStateException(workload.name() + " fails on nd4j-rust");
        }
        timeReferences(result, agreeingReferences(row, result, ourSamples));
        result.ours = ours.medianNanos();
        if (oursOnAvx2 != null) {
            requireAgreement(result, oursOnAvx2, oursOnAvx2.prepare(row), ourSamples);
            result.oursOnAvx2 = oursOnAvx2.medianNanos();
        }
        List<INDArray> operands = pytorch == null ? List.of() : workload.setUp().operands();
        if (!operands.isEmpty()) {
            requireAgreement(result, pytorch, preparePytorch(workload, operands), ourSamples);
            result.pytorch = pytorch.medianNanos();
        }
        return result;
    }

    /** Some of nd4j-native's settings give wrong results, and are left out of that row. One at least must agree. */
    private List<Contestant> agreeingReferences(int row, Result result, double[] ourSamples) throws IOException {
        List<Contestant> agreeing = new ArrayList<>();
        for (Contestant reference : references) {
            try {
                requireAgreement(result, reference, reference.prepare(row), ourSamples);
                agreeing.add(reference);
            } catch (IllegalStateException disagreement) {
                System.err.println("Not timed: " + disagreement.getMessage());
            }
        }
        if (agreeing.isEmpty() && !references.isEmpty()) {
            throw new IllegalStateException("No build of nd4j-native agrees with nd4j-rust on " + result.name);
        }
        return agreeing;
    }

    private static void timeReferences(Result result, List<Contestant> references) throws IOException {
        Map<Contestant, Double> times = new HashMap<>();
        for (Contestant reference : references) {
            times.put(reference, reference.trialNanos());
        }
        List<Contestant> ranking = new ArrayList<>(references);
        ranking.sort(Comparator.comparing(times::get));
        for (Contestant finalist : ranking.subList(0, Math.min(FINALISTS, ranking.size()))) {
            double nanos = finalist.medianNanos();
            if (result.bestReference.isEmpty() || nanos < result.reference) {
                result.reference = nanos;
                result.bestReference = finalist.name();
            }
        }
    }

    private double[] preparePytorch(Workload workload, List<INDArray> operands) throws IOException {
        Path folder = Files.createTempDirectory("operands");
        try {
            for (int k = 0; k < operands.size(); k++) {
                Nd4j.writeAsNumpy(operands.get(k).dup('c'), folder.resolve(k + ".npy").toFile());
            }
            return pytorch.prepare(workload.name(), folder);
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    private static void requireAgreement(Result row, Contestant other, double[] theirs, double[] ours) {
        String what = row.name + " on " + other.name();
        if (theirs.length != ours.length) {
            throw new IllegalStateException(what + " fails, or gives a result of another rank than on nd4j-rust");
        }
        for (int k = 0; k < theirs.length; k++) {
            boolean close = Math.abs(ours[k] - theirs[k]) <= TOLERANCE * (Math.abs(theirs[k]) + TOLERANCE);
            if (!close) {
                throw new IllegalStateException(what + " gives " + theirs[k] + " where nd4j-rust gives " + ours[k]);
            }
        }
    }

    void reportMemory(Report report) throws IOException {
        List<Double> peaks = new ArrayList<>();
        for (Contestant reference : references) {
            peaks.add(reference.peakResidentBytes());
        }
        report.endGroup(group, peaks.stream().min(Double::compare).orElse(Double.NaN), ours.peakResidentBytes());
    }

    @Override
    public void close() {
        references.forEach(Contestant::close);
        for (Contestant contestant : new Contestant[] {ours, oursOnAvx2, pytorch}) {
            if (contestant != null) {
                contestant.close();
            }
        }
    }
}

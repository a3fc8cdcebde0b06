package dev.nd4jrust.benchmarks;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The sections of the table. Each runs in fresh JVMs, and has its own mean and its own peak of memory. */
enum Group {
    TRAINING("Training step", ModelWorkloads::training, Trait.LAYERS, Trait.PYTORCH),
    INFERENCE("Inference", ModelWorkloads::inference, Trait.LAYERS, Trait.PYTORCH),
    RESNET("ResNet50 inference", ProgramWorkloads::resNet, Trait.LAYERS),
    SMALL("Small arrays", ArrayWorkloads::small, Trait.PYTORCH),
    LARGE("Large arrays", ArrayWorkloads::large, Trait.CLOSES_RESULTS, Trait.PYTORCH),
    PRODUCTS("BLAS", AlgebraWorkloads::products, Trait.CLOSES_RESULTS, Trait.OPENBLAS, Trait.PYTORCH),
    DECOMPOSITIONS("LAPACK", AlgebraWorkloads::decompositions, Trait.CLOSES_RESULTS, Trait.OPENBLAS),
    // A method reference would link the class, which nd4j-native's workers cannot do.
    CUDNN("cuDNN calls", () -> CudnnWorkloads.all(), Trait.OURS_ONLY, Trait.PYTORCH),
    WORD2VEC("Word2Vec", ProgramWorkloads::wordVectors),
    START_UP("Start-up", ProgramWorkloads::startUp, Trait.SPAWNS),
    THREADS("Java threads", ThreadWorkloads::all);

    /** What sets a group's runs apart. */
    enum Trait {
        /** It runs DL4J's layers, which warm up slowly and are charted. */
        LAYERS,
        /** Results are big enough that a program would close them, and not wait for the collector. */
        CLOSES_RESULTS,
        /** nd4j-native leaves the work to OpenBLAS. */
        OPENBLAS,
        /** {@code pytorch_worker.py} has rows of it. */
        PYTORCH,
        /** It uses classes that nd4j-native lacks. */
        OURS_ONLY,
        /** The work is done in other processes, so the worker's memory says nothing. */
        SPAWNS,
    }

    private final String title;
    private final Supplier<List<Workload>> workloads;
    private final Set<Trait> traits;

    Group(String title, Supplier<List<Workload>> workloads, Trait... traits) {
        this.title = title;
        this.workloads = workloads;
        this.traits = Set.of(traits);
    }

    String title() {
        return title;
    }

    List<Workload> workloads() {
        return workloads.get();
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** The stretch of time over which a median is taken. */
    long windowNanos() {
        if (has(Trait.LAYERS)) {
            return 200_000_000;
        }
        // Results that are left to the collector take a second to reach a steady use of memory.
        return has(Trait.CLOSES_RESULTS) ? 40_000_000 : 100_000_000;
    }
}

package dev.nd4jrust.benchmarks;

import java.util.List;
import java.util.function.Supplier;

/** The sections of the table. Each runs in fresh JVMs, and has its own mean and its own peak of memory. */
enum Group {
    TRAINING("Training step", ModelWorkloads::training),
    INFERENCE("Inference", ModelWorkloads::inference),
    SMALL("Small arrays", ArrayWorkloads::small),
    LARGE("Large arrays", ArrayWorkloads::large),
    PRODUCTS("Matrix products", ArrayWorkloads::products);

    private final String title;
    private final Supplier<List<Workload>> workloads;

    Group(String title, Supplier<List<Workload>> workloads) {
        this.title = title;
        this.workloads = workloads;
    }

    String title() {
        return title;
    }

    List<Workload> workloads() {
        return workloads.get();
    }

    boolean isOfModels() {
        return this == TRAINING || this == INFERENCE;
    }

    /** Whether results are big enough that a program would close them, and not wait for the collector. */
    boolean closesResults() {
        return this == LARGE || this == PRODUCTS;
    }
}

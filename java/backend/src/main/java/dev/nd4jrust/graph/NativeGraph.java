package dev.nd4jrust.graph;

import dev.nd4jrust.exec.Diversion;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.random.RandomState;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.ThreadLocalRandom;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustGraphs;

/** Rust's side of a graph: first a recording, then a plan. The collector frees it if nobody closes it. */
final class NativeGraph implements Diversion {
    /** A frame must name an op, though a plan takes only its arrays. */
    private static final NativeOp CARRIER = NativeOp.named("noop");
    private static final Cleaner CLEANER = Cleaner.create();

    private final long handle = RustGraphs.create();
    private final Cleaner.Cleanable release = CLEANER.register(this, releaseOf(handle));

    void record(long frame, int[] origins, boolean sharedGenerator) {
        try {
            RustGraphs.record(handle, frame, origins, sharedGenerator);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    void plan(int[] results) {
        try {
            RustGraphs.plan(handle, results);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Runs the plan. If that fails, the thread's generator stays as it was. */
    void run(INDArray[] inputs, INDArray[] outputs) {
        OpCall call = CARRIER.call().ints(ThreadLocalRandom.current().nextLong());
        for (INDArray input : inputs) {
            call.in(input);
        }
        for (INDArray output : outputs) {
            call.out(output);
        }
        Random random = Nd4j.getRandom();
        if (random instanceof RandomState) {
            call.random((RandomState) random);
        }
        OpCall.divert(this);
        try {
            call.run();
        } finally {
            OpCall.divert(null);
        }
    }

    @Override
    public void execute(long frame, RandomState random) {
        RustGraphs.run(handle, frame);
    }

    void close() {
        release.clean();
    }

    private static Runnable releaseOf(long handle) {
        return () -> RustGraphs.free(handle);
    }
}

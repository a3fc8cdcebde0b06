package dev.nd4jrust.examples;

import dev.nd4jrust.profile.Allocations;
import dev.nd4jrust.profile.Profile;
import dev.nd4jrust.profile.Region;
import dev.nd4jrust.profile.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Profiles a small classifier that answers requests, and finds out why its memory grows. */
public final class FindLeak {
    private static final int REQUESTS = 50;

    private final INDArray hiddenWeights = Nd4j.randn(784, 512);
    private final INDArray outputWeights = Nd4j.randn(512, 10);
    private final List<INDArray> samples = new ArrayList<>();

    private FindLeak() {
    }

    /** Takes the folder for the trace and the flame graph. */
    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args.length > 0 ? args[0] : "build/profile");
        FindLeak service = new FindLeak();

        Profile profile = Profile.of(service::serve);
        System.out.println(profile.table());
        profile.writeTrace(folder.resolve("trace.json"));

        try (Allocations allocations = Allocations.track()) {
            Snapshot before = allocations.snapshot();
            service.serve();
            Snapshot growth = allocations.snapshot().since(before);
            System.out.println(growth);
            growth.writeFlameGraph(folder.resolve("leaks.svg"));
        }
        System.out.println("Kept " + service.samples.size() + " samples. The pictures are in " + folder);
    }

    private void serve() {
        for (int request = 0; request < REQUESTS; request++) {
            Region.run("request", () -> classify(Nd4j.rand(64, 784)));
        }
    }

    private INDArray classify(INDArray images) {
        INDArray hidden = Transforms.relu(images.mmul(hiddenWeights), false);
        // The leak: a row is a view, which keeps the whole of `hidden` alive.
        samples.add(hidden.getRow(0));
        return hidden.mmul(outputWeights).argMax(1);
    }
}

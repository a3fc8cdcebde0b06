package dev.nd4jrust.tests.parallel;

import static dev.nd4jrust.tests.reference.Agreement.assertAgree;

import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.deeplearning4j.parallelism.inference.LoadBalanceMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Sgd;

/** In each mode, every one of many concurrent clients gets the plain network's answer to its own request. */
@Timeout(300)
final class ParallelInferenceTest {
    private static final int CLIENTS = 6;
    private static final int REQUESTS = 48;

    private final ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);

    static Stream<Arguments> modesAndNetworks() {
        return Arrays.stream(InferenceMode.values())
                .flatMap(mode -> Arrays.stream(SmallNetwork.values()).map(kind -> Arguments.of(mode, kind)));
    }

    @AfterEach
    void stopClients() {
        clients.shutdownNow();
    }

    @ParameterizedTest
    @MethodSource("modesAndNetworks")
    void servesANetworkAndThenItsUpdate(InferenceMode mode, SmallNetwork kind) throws Exception {
        List<DataSet> requests = kind.batches(REQUESTS, 2);
        MultiLayerNetwork network = kind.create(new Sgd(0.5));
        // DL4J's other balance, FIFO, keeps the old model's replicas in its queue when an INPLACE server is updated.
        ParallelInference server = serve(network, mode, LoadBalanceMode.ROUND_ROBIN);
        try {
            assertAnswersLike(network, server, requests);
            MultiLayerNetwork trained = network.clone();
            trained.fit(requests.get(0));
            server.updateModel(trained);
            assertAnswersLike(trained, server, requests);
        } finally {
            server.shutdown();
        }
    }

    @ParameterizedTest
    @MethodSource("modesAndNetworks")
    void servesAGraph(InferenceMode mode, SmallNetwork kind) throws Exception {
        MultiLayerNetwork network = kind.create(new Sgd());
        ParallelInference server = serve(network.toComputationGraph(), mode, LoadBalanceMode.FIFO);
        try {
            assertAnswersLike(network, server, kind.batches(REQUESTS, 1));
        } finally {
            server.shutdown();
        }
    }

    private static ParallelInference serve(Model model, InferenceMode mode, LoadBalanceMode balance) {
        return new ParallelInference.Builder(model)
                .inferenceMode(mode)
                .loadBalanceMode(balance)
                .workers(3)
                .batchLimit(8)
                .build();
    }

    private void assertAnswersLike(MultiLayerNetwork plain, ParallelInference server, List<DataSet> requests)
            throws InterruptedException, ExecutionException {
        List<Future<INDArray>> pending = new ArrayList<>();
        for (DataSet request : requests) {
            pending.add(clients.submit(() -> server.output(request.getFeatures())));
        }
        // An answer is read only once all are in, so one that a later request overwrites shows.
        List<INDArray> answers = new ArrayList<>();
        for (Future<INDArray> answer : pending) {
            answers.add(answer.get());
        }
        for (int k = 0; k < requests.size(); k++) {
            INDArray expected = plain.output(requests.get(k).getFeatures());
            assertAgree("request " + k, Values.of(expected), Values.of(answers.get(k)));
        }
    }
}

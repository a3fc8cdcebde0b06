package dev.nd4jrust.examples.models;

import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** A classifier, whichever of DL4J's and SameDiff's interfaces it is built on. */
public interface Model {
    /** Takes one optimiser step, and returns the loss before it. */
    double train(DataSet batch);

    /** Returns the class probabilities. */
    INDArray infer(INDArray features);

    /** Initialises and wraps a stack of layers. */
    static Model of(MultiLayerNetwork network) {
        network.init();
        return new Model() {
            @Override
            public double train(DataSet batch) {
                network.fit(batch);
                return network.score();
            }

            @Override
            public INDArray infer(INDArray features) {
                return network.output(features);
            }
        };
    }

    /** Initialises and wraps a graph of layers with one input and one output. */
    static Model of(ComputationGraph graph) {
        graph.init();
        return new Model() {
            @Override
            public double train(DataSet batch) {
                graph.fit(batch);
                return graph.score();
            }

            @Override
            public INDArray infer(INDArray features) {
                return graph.outputSingle(features);
            }
        };
    }
}

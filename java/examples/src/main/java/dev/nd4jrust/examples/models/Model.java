package dev.nd4jrust.examples.models;

import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.api.Layer;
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

    /** Returns each layer's input weights, recurrent weights and bias, as far as it has them. Norms are left out. */
    List<INDArray> weights();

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

            @Override
            public List<INDArray> weights() {
                return weightsOf(network.getLayers());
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

            @Override
            public List<INDArray> weights() {
                return weightsOf(graph.getLayers());
            }
        };
    }

    private static List<INDArray> weightsOf(Layer[] layers) {
        List<INDArray> weights = new ArrayList<>();
        for (Layer layer : layers) {
            for (String name : List.of("W", "RW", "b")) {
                if (layer.numParams() > 0 && layer.paramTable().containsKey(name)) {
                    weights.add(layer.getParam(name));
                }
            }
        }
        return weights;
    }
}

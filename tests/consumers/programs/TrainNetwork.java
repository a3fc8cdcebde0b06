import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** Trains a DL4J network to tell whether two numbers have the same sign, which no linear model can. */
public final class TrainNetwork {
    private TrainNetwork() {
    }

    /** Prints the accuracy on points that it has not seen, and what it ran on. */
    public static void main(String[] arguments) {
        MultiLayerConfiguration configuration = new NeuralNetConfiguration.Builder()
            .seed(1)
            .updater(new Adam(0.03))
            .list()
            .layer(new DenseLayer.Builder().nIn(2).nOut(16).activation(Activation.RELU).build())
            .layer(new OutputLayer.Builder().nIn(16).nOut(2).build())
            .build();
        MultiLayerNetwork network = new MultiLayerNetwork(configuration);
        network.init();
        for (int step = 0; step < 200; step++) {
            network.fit(draw(100));
        }

        DataSet unseen = draw(1000);
        Evaluation evaluation = new Evaluation();
        evaluation.eval(unseen.getLabels(), network.output(unseen.getFeatures()));

        System.out.println("accuracy: " + evaluation.accuracy());
        System.out.println("backend: " + Nd4j.getBackend().getClass().getName());
        System.out.println("class path: " + System.getProperty("java.class.path"));
    }

    private static DataSet draw(int count) {
        INDArray points = Nd4j.randn(count, 2);
        INDArray same = points.prod(true, 1).gt(0).castTo(DataType.FLOAT);
        return new DataSet(points, Nd4j.hstack(same, same.rsub(1)));
    }
}

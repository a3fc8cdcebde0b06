package dev.nd4jrust.tests.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.tests.DeviceChoice;
import java.io.IOException;
import java.util.Properties;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.factory.Nd4j;

/** What selecting a GPU does. */
final class SelectedGpuTest {
    @Test
    void theEnvironmentNamesTheGpu() {
        Properties information = Nd4j.getExecutioner().getEnvironmentInformation();
        assertEquals("CUDA", information.get("backend"));
        assertEquals(Gpus.count(), information.get("cuda.availableDevices"));
        String device = information.getProperty("backend.device");
        assertTrue(device.contains("CUDA device " + Gpus.current()), device);
        assertFalse(Nd4j.getEnvironment().isCPU());
    }

    @Test
    void layersAreFused() {
        MultiLayerNetwork network = new MultiLayerNetwork(
                new NeuralNetConfiguration.Builder().list(new LSTM.Builder().nIn(2).nOut(3).build()).build());
        network.init();
        assertNotNull(network.getLayer(0).getHelper());
    }

    @Test
    void theVariableSelectsAGpuByItsNumber() throws IOException {
        int last = Gpus.count() - 1;
        DeviceChoice.assertRuns("CUDA device " + last, null, "cuda:" + last);
    }

    @Test
    void aGpuThatIsNotThereIsNamed() throws IOException {
        String choice = "cuda:" + Gpus.count();
        DeviceChoice.assertRefused(choice + ": there is no CUDA device " + Gpus.count(), choice, null);
    }
}

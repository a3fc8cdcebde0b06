package dev.nd4jrust.tests;

import org.junit.jupiter.api.Test;

/** The choices of device whose outcome is the same with or without a GPU. */
final class DeviceChoiceTest {
    @Test
    void thePropertyOverridesTheVariable() {
        DeviceChoice.assertRuns("CPU", "cpu", "cuda:99");
    }

    @Test
    void aBadValueGetsTheChoices() {
        DeviceChoice.assertRefused("ND4J_RUST_DEVICE=gpu: the choices are cpu, cuda and cuda:N", null, "gpu");
    }

    /** The reason that follows is that there is no driver, or no such device. */
    @Test
    void aMissingGpuNeverFallsBackToTheCpu() {
        DeviceChoice.assertRefused("nd4j-rust cannot use nd4j.rust.device=cuda:99: ", "cuda:99", null);
    }
}

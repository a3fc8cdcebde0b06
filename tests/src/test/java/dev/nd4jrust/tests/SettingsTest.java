package dev.nd4jrust.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The environment variables that the native library reads. */
final class SettingsTest {
    @Test
    void theInstructionSetAndTheThreadsCanBeCapped() {
        String printed = ChildJvm.with().setting("ND4J_RUST_SIMD", "scalar").setting("OMP_NUM_THREADS", "1")
                .run(DeviceChoice.Program.class);
        assertTrue(printed.contains("CPU (baseline, 1 thread"), printed);
    }

    @ParameterizedTest
    @CsvSource({
        "ND4J_RUST_SIMD, AVX2, avx2 and scalar",
        "ND4J_RUST_SIMD, 'avx2 ', avx2 and scalar",
        "ND4J_RUST_TF32, true, 0 and 1",
        "ND4J_RUST_CUBLAS, off, 0 and 1",
    })
    void aMisspeltValueGetsTheChoices(String variable, String value, String choices) {
        String printed = ChildJvm.with().setting(variable, value).fail(DeviceChoice.Program.class);
        assertTrue(printed.contains(variable + "=\"" + value + "\": the choices are " + choices), printed);
    }
}

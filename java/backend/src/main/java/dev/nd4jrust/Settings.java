package dev.nd4jrust;

import java.util.List;

/** Refuses the values of properties and environment variables that cannot be used. */
public final class Settings {
    private Settings() {
    }

    /** Returns the error to throw at the start. ND4J would swallow an exception, and report only a missing backend. */
    public static ExceptionInInitializerError refusal(String setting, String value, Object reason) {
        return new ExceptionInInitializerError("nd4j-rust cannot use " + setting + "=" + value + ": " + reason);
    }

    /** The library reads these in its kernels' paths, which cannot fail, so it takes a misspelt value for none. */
    static void checkNativeVariables() {
        checkChoice("ND4J_RUST_SIMD", "avx2", "scalar");
        checkChoice("ND4J_RUST_TF32", "0", "1");
        checkChoice("ND4J_RUST_CUBLAS", "0", "1");
    }

    private static void checkChoice(String variable, String... choices) {
        String value = System.getenv().getOrDefault(variable, "");
        if (!value.isEmpty() && !List.of(choices).contains(value)) {
            throw refusal(variable, '"' + value + '"', "the choices are " + String.join(" and ", choices));
        }
    }
}

package dev.nd4jrust.tests.cudnn;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;

/** Runs a test once for each of the four types that cuDNN computes on. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = DataType.class, names = {"DOUBLE", "FLOAT", "HALF", "BFLOAT16"})
@interface EachFloatType {
}

package dev.nd4jrust.exec;

import org.apache.commons.lang3.reflect.FieldUtils;

/** Reads the arguments that some of nd4j-api's ops and conditions keep to themselves. */
public final class Fields {
    private Fields() {
    }

    /** The value of a field that the object or a superclass declares. */
    public static <T> T read(Object op, String name, Class<T> type) {
        try {
            return type.cast(FieldUtils.readField(op, name, true));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot read " + name + " of " + op.getClass().getName(), e);
        }
    }
}

package dev.nd4jrust.exec;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.apache.commons.lang3.reflect.FieldUtils;

/** Reaches the arguments that some of nd4j-api's ops and conditions keep to themselves. */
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

    /** Gives an object of a subclass the state of {@code model}, and returns it. */
    public static <T> T copy(T model, T heir) {
        try {
            for (Field field : FieldUtils.getAllFieldsList(model.getClass())) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    FieldUtils.writeField(field, heir, FieldUtils.readField(field, model, true), true);
                }
            }
            return heir;
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot copy a " + model.getClass().getName(), e);
        }
    }
}

package dev.nd4jrust.spark;

import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/** The two ways in which Spark turns objects into bytes. */
enum Format {
    JAVA {
        @Override
        byte[] write(Serializable value) {
            return SerializationUtils.serialize(value);
        }

        @Override
        <T> T read(byte[] bytes) {
            return SerializationUtils.deserialize(bytes);
        }
    },
    KRYO {
        private SerializerInstance kryo() {
            return new KryoSerializer(SparkMnist.settings()).newInstance();
        }

        @Override
        byte[] write(Serializable value) {
            return kryo().serialize(value, ClassTag.apply(Serializable.class)).array();
        }

        @Override
        <T> T read(byte[] bytes) {
            return kryo().deserialize(ByteBuffer.wrap(bytes), ClassTag.apply(Object.class));
        }
    };

    abstract byte[] write(Serializable value);

    abstract <T> T read(byte[] bytes);

    <T extends Serializable> T copy(T value) {
        return read(write(value));
    }
}

package uk.ac.manchester.tornado.api.types;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;

class SerialisationTest {
    private static byte[] write(Object object) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        }
        return bytes.toByteArray();
    }

    private static Object read(byte[] bytes) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 70_001})
    void everyArrayKeepsItsClassAndBytes(int length) throws Exception {
        for (Class<?> type : TornadoNativeArray.class.getPermittedSubclasses()) {
            TornadoNativeArray array = (TornadoNativeArray) Families.create(type, length);
            for (long i = 0; i < array.getNumBytesOfSegment(); i += 7) {
                array.getSegment().set(ValueLayout.JAVA_BYTE, i, (byte) (i % 251 + 1));
            }
            TornadoNativeArray copy = (TornadoNativeArray) read(write(array));
            assertSame(type, copy.getClass());
            assertEquals(-1, array.getSegmentWithHeader().mismatch(copy.getSegmentWithHeader()), type.getName());
        }
    }

    @Test
    void anArrayThatIsSharedStaysShared() throws Exception {
        FloatArray storage = FloatArray.fromElements(1, 2, 3, 4, 5, 6);
        Object[] copy = (Object[]) read(write(new Object[] {new Matrix2DFloat(2, 3, storage), storage, storage}));
        assertSame(copy[1], copy[2]);
        assertNotSame(storage, copy[1]);
        ((FloatArray) copy[1]).set(5, 60);
        assertEquals(60, ((Matrix2DFloat) copy[0]).get(1, 2));
        assertEquals(6, storage.get(5));
    }

    @Test
    void containersAndVectorsKeepTheirContents() throws Exception {
        Object[] objects = {Families.create(Families.named("collections.VectorFloat4"), 3),
            Families.create(Families.named("images.ImageByte4"), 2, 3),
            Families.create(Families.named("matrix.Matrix3DFloat"), 2, 3, 4),
            Families.filled(Families.create(Families.named("vectors.Half4")), i -> i + 0.5)};
        Families.call(objects[0], "fill", 1.5f);
        Families.call(objects[1], "fill", (byte) 9);
        Families.call(objects[2], "fill", -2f);
        for (Object object : objects) {
            Object copy = read(write(object));
            assertEquals(object.toString(), copy.toString());
            assertEquals(Families.call(object, "asBuffer"), Families.call(copy, "asBuffer"));
        }
        assertEquals(0.25f, ((HalfFloat) read(write(new HalfFloat(0.25f)))).getFloat32());
    }

    @Test
    void aDamagedStreamIsRefused() throws Exception {
        byte[] bytes = write(new IntArray(0x1234));
        assertThrows(IOException.class, () -> read(Arrays.copyOf(bytes, bytes.length - 100)));

        int length = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("\0\0\u0012\u0034");
        bytes[length] = -1;
        assertThrows(InvalidObjectException.class, () -> read(bytes));
    }
}

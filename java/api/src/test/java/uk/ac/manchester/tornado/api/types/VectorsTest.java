package uk.ac.manchester.tornado.api.types;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.FloatBuffer;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import uk.ac.manchester.tornado.api.types.vectors.Byte3;
import uk.ac.manchester.tornado.api.types.vectors.Double2;
import uk.ac.manchester.tornado.api.types.vectors.Float2;
import uk.ac.manchester.tornado.api.types.vectors.Float3;
import uk.ac.manchester.tornado.api.types.vectors.Float4;
import uk.ac.manchester.tornado.api.types.vectors.Float8;
import uk.ac.manchester.tornado.api.types.vectors.Int2;
import uk.ac.manchester.tornado.api.types.vectors.Int3;

class VectorsTest {
    static Stream<Class<?>> vectors() {
        Stream<String> regular = Stream.of("Int", "Half", "Float", "Double")
                .flatMap(element -> Stream.of(2, 3, 4, 8, 16).map(width -> element + width));
        return Stream.concat(regular, Stream.of("Byte3", "Byte4", "Short2", "Short3"))
                .map(name -> Families.named("vectors." + name));
    }

    private static int width(Class<?> type) {
        return Integer.parseInt(type.getSimpleName().replaceAll("\\D", ""));
    }

    private static Object vector(Class<?> type, IntToDoubleFunction lane) {
        return Families.filled(Families.create(type), lane);
    }

    @ParameterizedTest
    @MethodSource("vectors")
    void namedLanesAreTheIndexedOnes(Class<?> type) {
        int width = width(type);
        Object vector = vector(type, i -> i + 1);
        for (int i = 0; i < width; i++) {
            assertEquals(i + 1, Families.number(Families.call(vector, "getS" + i)));
            if (width <= 4) {
                assertEquals(i + 1, Families.number(Families.call(vector, "get" + "XYZW".charAt(i))));
            }
        }
        assertThrows(IndexOutOfBoundsException.class, () -> Families.call(vector, "get", width));
        assertThrows(IndexOutOfBoundsException.class, () -> Families.call(vector, "get", -1));
    }

    @ParameterizedTest
    @MethodSource("vectors")
    void operationsWorkLaneByLane(Class<?> type) {
        IntToDoubleFunction left = i -> 4 * (i - 1);
        IntToDoubleFunction right = i -> i % 2 == 0 ? 2 : -1;
        Object a = vector(type, left);
        Object b = vector(type, right);
        Map<String, DoubleBinaryOperator> operations = Map.of("add", (x, y) -> x + y, "sub", (x, y) -> x - y,
                "mult", (x, y) -> x * y, "div", (x, y) -> x / y, "min", Math::min, "max", Math::max);
        operations.forEach((name, operation) -> assertArrayEquals(
                Families.sequence(width(type),
                        i -> operation.applyAsDouble(left.applyAsDouble(i), right.applyAsDouble(i))),
                Families.values(Families.call(a, name, a, b)), Double.MIN_VALUE, name));
        assertArrayEquals(Families.sequence(width(type), i -> left.applyAsDouble(i) - 2),
                Families.values(Families.call(a, "dec", a, Families.call(b, "get", 0))));
    }

    @ParameterizedTest
    @MethodSource("vectors")
    void reductionsSeeEveryLane(Class<?> type) {
        int width = width(type);
        Object a = vector(type, i -> -1 - i);
        double sum = -width * (width + 1) / 2;
        assertEquals(sum, Families.number(Families.call(a, "sum", a)));
        assertEquals(2 * sum, Families.number(Families.call(a, "dot", a, vector(type, i -> 2))));
        assertEquals(-width, Families.number(Families.call(a, "min", a)));
        assertEquals(-1, Families.number(Families.call(a, "max", a)));
    }

    @ParameterizedTest
    @MethodSource("vectors")
    void aDuplicateIsEqualUntilAnyLaneChanges(Class<?> type) {
        Object a = vector(type, i -> i + 1);
        for (int i = 0; i < width(type); i++) {
            Object copy = Families.call(a, "duplicate");
            assertEquals(true, Families.call(a, "isEqual", a, copy));
            assertEquals(a.toString(), copy.toString());
            Families.call(copy, "set", i, Families.like(Families.call(a, "get", i), 0));
            assertEquals(false, Families.call(a, "isEqual", a, copy));
            assertNotEquals(a.toString(), copy.toString());
        }
    }

    @Test
    void narrowLanesWrap() {
        byte big = 100;
        assertArrayEquals(new byte[] {-56, -56, -56}, Byte3.add(new Byte3(big, big, big), big).toArray());
    }

    @Test
    void geometry() {
        assertArrayEquals(new float[] {-3, 6, -3}, Float3.cross(new Float3(1, 2, 3), new Float3(4, 5, 6)).toArray());
        assertEquals(13, Float3.length(new Float3(3, 4, 12)));
        assertArrayEquals(new float[] {0.6f, 0.8f}, Float2.normalise(new Float2(3, 4)).toArray(), 1e-7f);
        Double2 inPlace = new Double2(0, -2);
        Double2.normalise(inPlace);
        assertArrayEquals(new double[] {0, -1}, inPlace.toArray());
    }

    @Test
    void functionsOfEachLane() {
        assertArrayEquals(new float[] {1, 2, 3, 4, 5, 6, 7, 8},
                Float8.sqrt(new Float8(1, 4, 9, 16, 25, 36, 49, 64)).toArray());
        assertArrayEquals(new float[] {0.75f, 0.5f}, Float2.fract(new Float2(-1.25f, 2.5f)).toArray());
        assertArrayEquals(new int[] {0, 2, 3}, Int3.clamp(new Int3(-1, 2, 9), 0, 3).toArray());
        assertArrayEquals(new int[] {3, 1}, Int2.scaleByInverse(new Int2(6, 3), 2).toArray());
    }

    @Test
    void partsAndBuffers() {
        Float4 vector = new Float4(1, 2, 3, 4);
        assertArrayEquals(new float[] {3, 4}, vector.getHigh().toArray());
        assertArrayEquals(new float[] {1, 2, 3}, vector.asFloat3().toArray());
        vector.loadFromBuffer(FloatBuffer.wrap(new float[] {8, 9}));
        assertArrayEquals(new float[] {8, 9, 3, 4}, vector.asBuffer().array());
    }
}

package uk.ac.manchester.tornado.api.types;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat2;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat3;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat4;
import uk.ac.manchester.tornado.api.types.collections.VectorInt;
import uk.ac.manchester.tornado.api.types.images.ImageByte3;
import uk.ac.manchester.tornado.api.types.images.ImageFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DInt;
import uk.ac.manchester.tornado.api.types.matrix.Matrix3DInt;
import uk.ac.manchester.tornado.api.types.matrix.Matrix3DLong;
import uk.ac.manchester.tornado.api.types.matrix.Matrix4x4Float;
import uk.ac.manchester.tornado.api.types.utils.FloatingPointError;
import uk.ac.manchester.tornado.api.types.utils.StorageFormats;
import uk.ac.manchester.tornado.api.types.utils.VolumeOps;
import uk.ac.manchester.tornado.api.types.vectors.Float3;
import uk.ac.manchester.tornado.api.types.vectors.Short2;
import uk.ac.manchester.tornado.api.types.volumes.VolumeShort2;

/** What collections, matrices, images and volumes have in common. */
class ContainersTest {
    /** {@code cell} is the place, in the order of cells, of the one at {@code coordinates}. */
    record Case(String name, int[] shape, List<Integer> coordinates, int cell) {
        Object create() {
            return Families.create(Families.named(name), shape);
        }

        /** Returns a container whose array holds 1, 2, 3 and so on. */
        Object counting() {
            Object container = create();
            Families.filled(Families.call(container, "getArray"), i -> i + 1);
            return container;
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private static Stream<Case> family(String prefix, String suffixes, int[] shape, List<Integer> at, int cell) {
        return Stream.of(suffixes.split(",")).map(suffix -> new Case(prefix + suffix, shape, at, cell));
    }

    static Stream<Case> containers() {
        Stream<Case> collections = Stream.of("Int", "Half", "Float", "Double").flatMap(
                element -> family("collections.Vector" + element, ",2,3,4,8,16", new int[] {3}, List.of(1), 1));
        return Stream.of(collections,
                family("images.Image", "Byte3,Byte4,Float,Float3,Float4,Float8", new int[] {4, 3}, List.of(1, 2), 9),
                family("matrix.Matrix2D", "Int,Float,Double,Float4", new int[] {3, 4}, List.of(1, 2), 6),
                family("matrix.Matrix3D", "Short,Int,Long,Float,Double,Float4", new int[] {2, 3, 4},
                        List.of(1, 1, 2), 18),
                family("matrix.Matrix4x4", "Float", new int[0], List.of(2, 1), 9),
                family("volumes.Volume", "Short2", new int[] {2, 3, 4}, List.of(1, 0, 2), 13)).flatMap(cases -> cases);
    }

    private static double[] contents(Object container) {
        return Families.values(Families.call(container, "getArray"));
    }

    @ParameterizedTest
    @MethodSource("containers")
    void aCellIsConsecutiveElementsAtItsPlace(Case c) {
        Object cell = Families.call(c.counting(), "get", c.coordinates().toArray());
        int width = Families.values(cell).length;
        assertArrayEquals(Families.sequence(width, lane -> c.cell() * width + lane + 1), Families.values(cell));

        Object target = c.create();
        Families.call(target, "set", Stream.concat(c.coordinates().stream(), Stream.of(cell)).toArray());
        int size = (int) Families.call(target, "size");
        assertArrayEquals(Families.sequence(size, i -> i / width == c.cell() ? i + 1 : 0), contents(target));
    }

    @ParameterizedTest
    @MethodSource("containers")
    void aDuplicateHasItsOwnArray(Case c) {
        Object original = c.counting();
        Object copy = Families.call(original, "duplicate");
        assertEquals(original.toString(), copy.toString());
        Families.call(original, "clear");
        assertArrayEquals(contents(c.counting()), contents(copy));
        assertArrayEquals(contents(c.create()), contents(original));
        assertNotEquals(original.toString(), copy.toString());
    }

    @ParameterizedTest
    @MethodSource("containers")
    void countsBytesWithAndWithoutTheHeader(Case c) {
        Object container = c.create();
        long bytes = ((TornadoNativeArray) Families.call(container, "getArray")).getNumBytesOfSegment();
        assertEquals(bytes, Families.call(container, "getNumBytes"));
        assertEquals(bytes + TornadoNativeArray.ARRAY_HEADER, Families.call(container, "getNumBytesWithHeader"));
    }

    @Test
    void refusesShapesThatNoArrayHas() {
        assertThrows(IllegalArgumentException.class, () -> new Matrix2DFloat(-2, -2));
        assertThrows(IllegalArgumentException.class, () -> new VectorFloat4(1 << 30));
        Exception e = assertThrows(IllegalArgumentException.class, () -> new ImageFloat(65536, 65536));
        assertEquals("An array cannot have 65536 x 65536 elements", e.getMessage());
        assertThrows(IllegalArgumentException.class, () -> new Matrix2DInt(new int[][] {{1}, {2, 3}}));
        assertThrows(IllegalArgumentException.class, () -> new Matrix3DInt(new int[][][] {{{1}}, {{2, 3}}}));
        assertThrows(IllegalArgumentException.class, () -> new ImageByte3(new byte[2][4]));
    }

    @Test
    void aWrappedArrayIsShared() {
        FloatArray array = new FloatArray(7);
        VectorFloat3 vectors = new VectorFloat3(array);
        assertEquals(2, vectors.getLength());
        vectors.loadFromBuffer(FloatBuffer.wrap(new float[] {1, 2}));
        assertEquals(2, array.get(1));
        assertThrows(IllegalArgumentException.class, () -> vectors.loadFromBuffer(FloatBuffer.allocate(7)));
    }

    @Test
    void collectionsReduce() {
        VectorFloat2 pairs = new VectorFloat2(FloatArray.fromElements(1, -2, 3, -4));
        assertArrayEquals(new float[] {4, -6}, pairs.sum().toArray());
        assertArrayEquals(new float[] {1, -4}, pairs.min().toArray());
        assertArrayEquals(new float[] {3, -2}, pairs.max().toArray());
        VectorInt ints = new VectorInt(3);
        ints.set(new int[] {-3, -1, -2});
        assertEquals(-1, VectorInt.max(ints));
        assertEquals(14, VectorInt.dot(ints, ints));
        assertTrue(ints.subVector(1, 2).isEqual(new VectorInt(IntArray.fromElements(-1, -2))));
    }

    @Test
    void matrixLines() {
        Matrix2DInt matrix = new Matrix2DInt(new int[][] {{1, 2}, {3, 4}, {5, 6}});
        assertArrayEquals(new int[] {3, 4}, matrix.row(1).asBuffer().array());
        assertArrayEquals(new int[] {2, 4, 6}, matrix.column(1).asBuffer().array());
        assertArrayEquals(new int[] {1, 4}, matrix.diag().asBuffer().array());
        assertEquals("Matrix2DInt <3 x 2>\n1 2\n3 4\n5 6", matrix.toString());
        assertEquals(7, new Matrix3DLong(new long[][][] {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}).get(1, 1, 0));
    }

    @Test
    void matrixAlgebra() {
        Matrix2DInt a = new Matrix2DInt(new int[][] {{1, 2, 3}, {4, 5, 6}});
        Matrix2DInt product = new Matrix2DInt(2, 2);
        product.multiply(a, new Matrix2DInt(new int[][] {{7, 8}, {9, 10}, {11, 12}}));
        assertEquals("58 64\n139 154", product.toString("%d"));
        Matrix2DInt.transpose(product);
        Matrix2DInt.scale(product, 10);
        assertEquals("580 1390\n640 1540", product.toString("%d"));
        assertThrows(IllegalArgumentException.class, () -> product.multiply(a, a));
        assertThrows(TornadoRuntimeException.class, () -> Matrix2DInt.transpose(a));
    }

    @Test
    void transforms() {
        Matrix4x4Float matrix = new Matrix4x4Float();
        matrix.fill(9);
        matrix.identity();
        matrix.set(0, 2, 10);
        matrix.set(0, 3, 100);
        assertArrayEquals(new float[] {10, 0, 1, 0}, matrix.column(2).toArray());
        assertArrayEquals(new float[] {31, 2, 3}, TornadoMath.rotate(matrix, new Float3(1, 2, 3)).toArray());
    }

    @Test
    void imagesAreMadeFromColumns() {
        ImageByte3 image = new ImageByte3(new byte[][] {{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}});
        assertArrayEquals(new byte[] {1, 2, 3, 7, 8, 9, 4, 5, 6, 10, 11, 12}, image.asBuffer().array());
        assertArrayEquals(new float[] {5.5f, 6.5f, 7.5f}, image.mean().toArray());
    }

    @Test
    void imageStatistics() {
        ImageFloat image = new ImageFloat(4, 2);
        image.put(new float[] {-2, -4, -4, -4, -5, -5, -7, -9});
        assertArrayEquals(new float[] {-9, -2, -5, 2},
                new float[] {image.min(), image.max(), image.mean(), image.stdDev()});

        ImageFloat changed = image.duplicate();
        changed.set(7, -9 + 8 * Math.ulp(9f));
        FloatingPointError error = changed.calculateULP(image);
        assertArrayEquals(new float[] {0, 8, 1, 1},
                new float[] {error.getMinUlp(), error.getMaxUlp(), error.getAverageUlp(), error.getErrors()});
        assertThrows(IllegalArgumentException.class, () -> image.calculateULP(new ImageFloat(2, 4)));
    }

    @Test
    void aLinearFieldIsSampledExactly() {
        VolumeShort2 volume = new VolumeShort2(6, 6, 6);
        for (int i = 0; i < 6 * 6 * 6; i++) {
            int x = i % 6;
            int y = i / 6 % 6;
            int z = i / 36;
            volume.set(x, y, z, new Short2((short) (10 * x + 100 * y + 1000 * z), (short) -1));
        }
        Float3 extent = new Float3(12, 12, 12);
        Float3 point = new Float3(5.5f, 6, 4.5f); // Voxel (2.25, 2.5, 1.75).
        assertEquals(2022.5, VolumeOps.interp(volume, extent, point) * 32766, 1e-3);
        assertArrayEquals(new float[] {20, 200, 2000},
                Float3.mult(VolumeOps.grad(volume, extent, point), 32766).toArray(), 1e-3f);
        assertEquals(5050, VolumeOps.interp(volume, extent, new Float3(99, -99, 99)) * 32766, 1e-3);
    }

    @Test
    void storageFormats() {
        assertEquals(23, StorageFormats.toRowMajor(2, 3, 10));
        assertEquals(32, StorageFormats.toColumnMajor(2, 3, 10));
        assertEquals(21, StorageFormats.toFortran(2, 3, 10));
        assertEquals(4 * 123, StorageFormats.toRowMajor3DVector(1, 2, 3, 10, 10, 4));
    }
}

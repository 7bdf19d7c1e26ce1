package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floatArray;
import static tornado.tests.harness.Data.intArray;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.collections.VectorDouble2;
import uk.ac.manchester.tornado.api.types.collections.VectorDouble3;
import uk.ac.manchester.tornado.api.types.collections.VectorDouble4;
import uk.ac.manchester.tornado.api.types.collections.VectorDouble8;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat16;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat2;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat3;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat4;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat8;
import uk.ac.manchester.tornado.api.types.collections.VectorInt16;
import uk.ac.manchester.tornado.api.types.collections.VectorInt2;
import uk.ac.manchester.tornado.api.types.collections.VectorInt3;
import uk.ac.manchester.tornado.api.types.collections.VectorInt4;
import uk.ac.manchester.tornado.api.types.collections.VectorInt8;
import uk.ac.manchester.tornado.api.types.images.ImageByte3;
import uk.ac.manchester.tornado.api.types.images.ImageByte4;
import uk.ac.manchester.tornado.api.types.images.ImageFloat;
import uk.ac.manchester.tornado.api.types.images.ImageFloat3;
import uk.ac.manchester.tornado.api.types.images.ImageFloat4;
import uk.ac.manchester.tornado.api.types.images.ImageFloat8;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DDouble;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat4;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DInt;
import uk.ac.manchester.tornado.api.types.matrix.Matrix3DFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix3DFloat4;
import uk.ac.manchester.tornado.api.types.matrix.Matrix3DLong;
import uk.ac.manchester.tornado.api.types.matrix.Matrix3DShort;
import uk.ac.manchester.tornado.api.types.matrix.Matrix4x4Float;
import uk.ac.manchester.tornado.api.types.utils.VolumeOps;
import uk.ac.manchester.tornado.api.types.vectors.Byte3;
import uk.ac.manchester.tornado.api.types.vectors.Byte4;
import uk.ac.manchester.tornado.api.types.vectors.Double2;
import uk.ac.manchester.tornado.api.types.vectors.Double3;
import uk.ac.manchester.tornado.api.types.vectors.Double4;
import uk.ac.manchester.tornado.api.types.vectors.Double8;
import uk.ac.manchester.tornado.api.types.vectors.Float16;
import uk.ac.manchester.tornado.api.types.vectors.Float2;
import uk.ac.manchester.tornado.api.types.vectors.Float3;
import uk.ac.manchester.tornado.api.types.vectors.Float4;
import uk.ac.manchester.tornado.api.types.vectors.Float8;
import uk.ac.manchester.tornado.api.types.vectors.Int16;
import uk.ac.manchester.tornado.api.types.vectors.Int2;
import uk.ac.manchester.tornado.api.types.vectors.Int3;
import uk.ac.manchester.tornado.api.types.vectors.Int4;
import uk.ac.manchester.tornado.api.types.vectors.Int8;
import uk.ac.manchester.tornado.api.types.vectors.Short2;
import uk.ac.manchester.tornado.api.types.volumes.VolumeShort2;

/** Vectors, and the collections, matrices, images and volumes that hold them. */
class VectorTypeTest {
    @Test
    void float2() {
        kernel(v -> {
            for (@Parallel int i = 0; i < v.getLength(); i++) {
                Float2 x = v.get(i);
                v.set(i, Float2.mult(new Float2(x.getY(), x.getX()), Float2.dot(x, x)));
            }
        }, new VectorFloat2(floatArray(2 * N))).check();
    }

    @Test
    void float3CarriedAroundALoop() {
        kernel((points, forces) -> {
            for (@Parallel int i = 0; i < points.getLength(); i++) {
                Float3 sum = new Float3();
                for (int k = 0; k < points.getLength(); k++) {
                    if (k != i) {
                        Float3 way = Float3.normalise(Float3.sub(points.get(k), points.get(i)));
                        sum = Float3.add(sum, Float3.cross(way, points.get(k)));
                    }
                }
                forces.set(i, sum);
            }
        }, new VectorFloat3(floatArray(3 * 37)), new VectorFloat3(37)).check();
    }

    @Test
    void float4() {
        kernel((v, lengths) -> {
            for (@Parallel int i = 0; i < v.getLength(); i++) {
                Float4 x = Float4.clamp(Float4.max(v.get(i), Float4.fract(v.get(i))), -1, 3);
                Float4 copy = x.duplicate();
                x.set(i & 3, x.get(i >> 2 & 3) + x.getHigh().getY());
                v.set(i, Float4.div(x, Float4.inc(copy, 5)));
                lengths.set(i, Float4.length(x) + Float4.min(copy));
            }
        }, new VectorFloat4(floatArray(4 * N)), new VectorFloat(N)).check();
    }

    @Test
    void float8AndFloat16() {
        kernel((eights, sixteens) -> {
            for (@Parallel int i = 0; i < eights.getLength(); i++) {
                Float16 wide = sixteens.get(i);
                Float8 narrow = eights.get(i);
                for (int k = 0; k < i % 3; k++) {
                    narrow = Float8.add(Float8.mult(narrow, narrow), wide.get(k + 9));
                }
                sixteens.set(i, Float16.sub(wide, Float8.max(narrow)));
                eights.set(i, narrow);
            }
        }, new VectorFloat8(floatArray(8 * 45)), new VectorFloat16(floatArray(16 * 45))).check();
    }

    @Test
    void intVectors() {
        kernel((v2, v3, v4, v8, v16) -> {
            for (@Parallel int i = 0; i < 45; i++) {
                v2.set(i, Int2.mult(v2.get(i), v3.get(i).getZ()));
                v3.set(i, Int3.sub(v3.get(i), v4.get(i).asInt3()));
                v4.set(i, Int4.div(v4.get(i), 7));
                v8.set(i, Int8.add(v8.get(i), v8.get(i)));
                v16.set(i, Int16.add(v16.get(i), v8.get(i).get(i & 7)));
            }
        }, new VectorInt2(intArray(2 * 45)), new VectorInt3(intArray(3 * 45)), new VectorInt4(intArray(4 * 45)),
                new VectorInt8(intArray(8 * 45)), new VectorInt16(intArray(16 * 45))).check();
    }

    private static DoubleArray doubleArray(int count) {
        return DoubleArray.fromArray(doubles(count));
    }

    @Test
    void doubleVectors() {
        kernel((v2, v3, v4, v8) -> {
            for (@Parallel int i = 0; i < 45; i++) {
                Double2 pair = v2.get(i);
                Double2.normalise(pair);
                v2.set(i, pair);
                v3.set(i, Double3.mult(v3.get(i), pair.getX()));
                v4.set(i, Double4.add(v4.get(i), v4.get(i)));
                v8.set(i, Double8.div(v8.get(i), Double4.dot(v4.get(i), v4.get(i))));
            }
        }, new VectorDouble2(doubleArray(2 * 45)), new VectorDouble3(doubleArray(3 * 45)),
                new VectorDouble4(doubleArray(4 * 45)), new VectorDouble8(doubleArray(8 * 45))).check();
    }

    @Test
    void vectorBuiltFromUnalignedElements() {
        kernel((in, out, offset) -> {
            for (@Parallel int i = 0; i < 80; i++) {
                int at = 4 * i + offset;
                Float4 x = Float4.mult(new Float4(in.get(at), in.get(at + 1), in.get(at + 2), in.get(at + 3)), 3f);
                for (int k = 0; k < 4; k++) {
                    out.set(4 * i + 2 + k, x.get(k));
                }
            }
        }, floatArray(N), new FloatArray(N), 1).check();
    }

    @Test
    void vectorMath() {
        kernel(v -> {
            for (@Parallel int i = 0; i < v.getLength(); i++) {
                v.set(i, i % 2 == 0 ? TornadoMath.sin(v.get(i)) : TornadoMath.cos(v.get(i)));
            }
        }, new VectorFloat4(floatArray(4 * 45))).within(MathAccuracy.Function.SIN.floatBound).check();
    }

    @Test
    void matrixProduct() {
        kernel((a, b, c) -> {
            for (@Parallel int i = 0; i < c.getNumRows(); i++) {
                for (@Parallel int j = 0; j < c.getNumColumns(); j++) {
                    float sum = 0;
                    for (int k = 0; k < a.getNumColumns(); k++) {
                        sum += a.get(i, k) * b.get(k, j);
                    }
                    c.set(i, j, sum);
                }
            }
        }, new Matrix2DFloat(9, 21, floatArray(9 * 21)), new Matrix2DFloat(21, 35, floatArray(21 * 35)),
                new Matrix2DFloat(9, 35)).check();
    }

    @Test
    void matricesOfOtherElements() {
        kernel((ints, doubles, vectors) -> {
            for (@Parallel int i = 0; i < 7; i++) {
                for (@Parallel int j = 0; j < 11; j++) {
                    ints.set(i, j, i * 100 + j);
                    doubles.set(j, i, ints.get(i, j) / 3.0);
                    vectors.set(i, j, Float4.add(vectors.get(i, j), j));
                }
            }
        }, new Matrix2DInt(7, 11), new Matrix2DDouble(11, 7), new Matrix2DFloat4(7, 11, floatArray(7 * 11 * 4)))
                .check();
    }

    @Test
    void threeDimensionalMatrices() {
        kernel((floats, longs, shorts, vectors) -> {
            for (@Parallel int i = 0; i < 3; i++) {
                for (@Parallel int j = 0; j < 5; j++) {
                    for (@Parallel int k = 0; k < 7; k++) {
                        longs.set(i, j, k, (long) (floats.get(i, j, k) * 1e12));
                        shorts.set(i, j, k, (short) (i - j * k));
                        vectors.set(i, j, k, new Float4(i, j, k, floats.get(i, j, k)));
                    }
                }
            }
        }, new Matrix3DFloat(3, 5, 7, floatArray(105)), new Matrix3DLong(3, 5, 7), new Matrix3DShort(3, 5, 7),
                new Matrix3DFloat4(3, 5, 7)).check();
    }

    @Test
    void rotationMatrix() {
        kernel((pose, points) -> {
            for (@Parallel int i = 0; i < points.getLength(); i++) {
                points.set(i, Float3.add(TornadoMath.rotate(pose, points.get(i)), pose.column(3).asFloat3()));
            }
        }, new Matrix4x4Float(floatArray(16)), new VectorFloat3(floatArray(3 * 45))).check();
    }

    @Test
    void floatImages() {
        kernel((grey, rgb, rgba, features) -> {
            for (@Parallel int y = 0; y < grey.Y(); y++) {
                for (@Parallel int x = 0; x < grey.X(); x++) {
                    float value = grey.get(x, y);
                    rgb.set(x, y, new Float3(value, x, y));
                    rgba.set(x, y, Float4.add(rgba.get(x, y), value));
                    features.set(x, y, Float8.add(new Float8(), value));
                }
            }
        }, new ImageFloat(19, 7, floatArray(19 * 7)), new ImageFloat3(19, 7), new ImageFloat4(19, 7),
                new ImageFloat8(19, 7)).check();
    }

    @Test
    void byteImages() {
        kernel((rgba, rgb) -> {
            for (@Parallel int y = 0; y < rgba.Y(); y++) {
                for (@Parallel int x = 0; x < rgba.X(); x++) {
                    Byte4 pixel = Byte4.mult(rgba.get(x, y), (byte) 3);
                    rgba.set(x, y, pixel);
                    rgb.set(x, y, new Byte3(pixel.getZ(), pixel.getY(), pixel.getX()));
                }
            }
        }, new ImageByte4(19, 7, ByteArray.fromArray(bytes(19 * 7 * 4))), new ImageByte3(19, 7)).check();
    }

    @Test
    void volume() {
        kernel((volume, samples) -> {
            for (@Parallel int z = 0; z < volume.Z(); z++) {
                for (@Parallel int y = 0; y < volume.Y(); y++) {
                    for (@Parallel int x = 0; x < volume.X(); x++) {
                        volume.set(x, y, z, Short2.mult(new Short2((short) (x + y * z), (short) z), (short) 900));
                    }
                }
            }
            for (@Parallel int i = 0; i < samples.length; i++) {
                samples[i] = VolumeOps.interp(volume, new Float3(1, 1, 1), new Float3(i / 40f, 0.4f, 0.7f));
            }
        }, new VolumeShort2(9, 5, 4), new float[40]).check();
    }
}

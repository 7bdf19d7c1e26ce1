package uk.ac.manchester.tornado.api;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;
import uk.ac.manchester.tornado.api.types.matrix.Matrix8x8Float;

class KernelContextTest {
    private final KernelContext context = new KernelContext();

    @Test
    void onTheJvmItIsAGridOfOneThread() {
        assertEquals(List.of(0, 0, 1, 1),
                List.of(context.globalIdx, context.groupIdz, context.localGroupSizeX, context.globalGroupSizeY));
        FloatArray sum = FloatArray.fromElements(1);
        context.atomicAdd(sum, 0, context.simdSum(2));
        assertEquals(3, sum.get(0));
        assertEquals(0, context.allocateHalfFloatLocalArray(2)[1].getFloat32());
    }

    @Test
    void tileProductsAgreeWithTheMatrixProduct() {
        Matrix2DFloat a = new Matrix2DFloat(8, 8);
        Matrix2DFloat b = new Matrix2DFloat(8, 8);
        for (int i = 0; i < a.size(); i++) {
            a.getArray().set(i, i % 7);
            b.getArray().set(i, i % 5 - 2);
        }
        Matrix2DFloat expected = new Matrix2DFloat(8, 8);
        expected.multiply(a, b);

        FloatArray result = new FloatArray(64);
        context.matrixMultiply8x8(a.getArray(), 0, 8, b.getArray(), 0, 8, result, 0, 8, 8);
        assertArrayEquals(expected.asBuffer().array(), result.toHeapArray());

        result.clear();
        Matrix8x8Float tile = context.simdgroupMatrixMultiplyAccumulate(context.simdgroupMatrixLoad(a.getArray(), 0, 8),
                context.simdgroupMatrixLoad(b.asBuffer().array(), 0, 8), context.simdgroupMatrixZero());
        context.simdgroupMatrixStore(tile, result, 0, 8);
        assertArrayEquals(expected.asBuffer().array(), result.toHeapArray());
    }
}

package uk.ac.manchester.tornado.api.types.matrix;

/** An 8 x 8 tile of floats, the operand of {@code KernelContext}'s {@code simdgroupMatrix} methods. */
public final class Matrix8x8Float {
    /** This class. */
    public static final Class<Matrix8x8Float> TYPE = Matrix8x8Float.class;

    private static final int SIDE = 8;

    /** The elements, row by row. */
    public final float[] values = new float[SIDE * SIDE];

    /** Creates a tile of zeros. */
    public Matrix8x8Float() {
    }

    /** {@return the element at a row and a column} */
    public float get(int row, int column) {
        return values[row * SIDE + column];
    }

    /** Sets the element at a row and a column. */
    public void set(int row, int column, float value) {
        values[row * SIDE + column] = value;
    }
}

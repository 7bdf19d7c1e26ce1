package tornado.benchmarks.polybench;

/** Inputs for the solvers. */
final class Matrices {
    private Matrices() {
    }

    /** Makes the diagonal outweigh the rest of each row, so that the matrix factorises without pivoting. */
    static double[][] dominant(double[][] matrix) {
        for (int i = 0; i < matrix.length; i++) {
            matrix[i][i] += matrix.length;
        }
        return matrix;
    }
}

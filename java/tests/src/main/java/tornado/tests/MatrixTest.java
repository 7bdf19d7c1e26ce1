package tornado.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Arrays of arrays, rectangular or not. */
class MatrixTest {
    private static int[][] matrix(int rows, int columns) {
        return IntStream.range(0, rows).mapToObj(row -> IntStream.range(7 * row, 7 * row + columns).toArray())
                .toArray(int[][]::new);
    }

    private static int[][][] cube(int planes, int rows, int columns) {
        int[][][] cube = new int[planes][][];
        Arrays.setAll(cube, plane -> matrix(rows, columns));
        return cube;
    }

    private static void number(int[][][] cube) {
        for (@Parallel int i = 0; i < cube.length; i++) {
            for (int j = 0; j < cube[i].length; j++) {
                for (int k = 0; k < cube[i][j].length; k++) {
                    cube[i][j][k] += 100 * i + 10 * j + cube[i][j][0];
                }
            }
        }
    }

    private static void addCorner(int[][] cells, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            for (@Parallel int j = 0; j < columns; j++) {
                cells[i][j] += i - j;
            }
        }
    }

    private static String lastKernelOf(int[][][] cube) {
        return kernel(MatrixTest::number, cube).loweredKernel();
    }

    @Test
    void aRectangularArrayIsFlatMemoryWhateverItsSize() {
        String small = lastKernelOf(cube(40, 5, 70));
        assertTrue(small.contains("store @cube"), small);
        assertFalse(small.contains("check") || small.contains("_rows"), small);
        assertEquals(small.lines().count(), lastKernelOf(cube(400, 5, 70)).lines().count());
        kernel(MatrixTest::number, cube(400, 5, 70)).check();
    }

    @Test
    void aColumnBeyondItsRowFaultsThoughTheMemoryGoesOn() {
        kernel(MatrixTest::addCorner, matrix(9, 12), 8, 11).check();
        kernel(MatrixTest::addCorner, matrix(9, 12), 8, 13).checkFault();
        kernel(MatrixTest::addCorner, matrix(9, 12), 10, 11).checkFault();
    }

    @Test
    void raggedPlanesAreNotUnrolled() {
        int[][][] ragged = new int[300][][];
        Arrays.setAll(ragged, plane -> matrix(plane % 4, 1 + plane % 7));
        kernel(MatrixTest::number, ragged).check();
        ragged[202][1] = null;
        Throwable ofRow = faultOfNumbering(ragged);
        ragged[100] = null;
        Throwable ofPlane = faultOfNumbering(ragged);
        assertEquals(ofRow.getStackTrace()[0].getLineNumber() - 1, ofPlane.getStackTrace()[0].getLineNumber());
    }

    private static Throwable faultOfNumbering(int[][][] cube) {
        Throwable[] thrown = new Throwable[1];
        kernel(MatrixTest::number, cube).withPlan(plan -> thrown[0] = plan.run().thrown());
        return assertInstanceOf(NullPointerException.class, thrown[0]);
    }

    @Test
    void aPlaneOrARowThatIsThereTwiceKeepsTheOrder() {
        int[][][] planes = cube(6, 3, 4);
        planes[4] = planes[1];
        kernel(MatrixTest::number, planes).inOrder().check();
        int[][][] rows = cube(6, 3, 4);
        rows[5][0] = rows[2][2];
        kernel(MatrixTest::number, rows).inOrder().check();
    }

    @Test
    void aPlaneMayAlsoBePassedAlone() {
        int[][][] cube = cube(3, 4, 5);
        kernel((all, plane, same) -> {
            for (int i = 0; i < all.length; i++) {
                all[i][1][2] += plane[1][2];
                same[i] = all[i] == plane;
            }
        }, cube, cube[1], new boolean[3]).check();
    }

    @Test
    void aPlaneCannotBeGivenAnotherRow() {
        kernel(all -> all[1][0] = all[0][0], cube(2, 2, 2)).checkRefused("cannot store a reference");
    }

    @Test
    void rowsAreApartWhateverPicksTheColumn() {
        kernel((keys, counts) -> {
            for (@Parallel int i = 0; i < counts.length; i++) {
                for (int key : keys) {
                    counts[i][key] = counts[i][key] * 3 + counts[i][0];
                }
            }
        }, new int[] {3, 1, 4, 1, 5}, matrix(50, 6)).check();
    }

    @Test
    void rowsThatDependOnEachOtherKeepTheirOrder() {
        kernel(cells -> {
            for (@Parallel int i = 1; i < cells.length; i++) {
                cells[i][2] += cells[i - 1][2];
            }
        }, matrix(50, 6)).inOrder().check();
    }

    @Test
    void everyPrimitiveIsCopiedBothWays() {
        double[][] d = {{1, 2, 3}, {4, 5, 6}};
        kernel((z, b, c, s, j, f) -> {
            for (@Parallel int i = 0; i < 2; i++) {
                z[i][2] = !z[i][0];
                b[i][2] = (byte) (b[i][0] - 1);
                c[i][2] = (char) (c[i][0] / 2);
                s[i][2] = (short) (s[i][0] - 1);
                j[i][2] = j[i][0] << 33;
                f[i][2] = f[i][0] / 3;
                d[i][2] = d[i][0] / 3;
            }
        }, new boolean[][] {{true, true, true}, {false, true, false}}, new byte[][] {{-1, 2, 3}, {4, 5, 6}},
                new char[][] {{65000, 2, 3}, {4, 5, 6}}, new short[][] {{-1, 2, 3}, {4, 5, 6}},
                new long[][] {{1, 2, 3}, {4, 5, 6}}, new float[][] {{1, 2, 3}, {4, 5, 6}}).check();
    }

    @Test
    void rowsMayStraddleTheChunksOfATransfer() {
        kernel(MatrixTest::addCorner, matrix(3, 100_003), 3, 100_003).check();
    }
}

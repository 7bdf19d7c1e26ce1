package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;

/** Solves L x = b a column at a time, on off-heap arrays. Its loops are too short for a stream to gain. */
final class TriangularSolve extends Everyday {
    TriangularSolve(Scale scale) {
        int n = size(scale.pick(8001, 2001, 301, 37));
        double[] values = doubles(n * n, -1, 1);
        for (int i = 0; i < n; i++) {
            values[i * n + i] += n;
        }
        DoubleArray l = part(0.5, input(DoubleArray.fromArray(values)));
        DoubleArray x = updated(DoubleArray.fromArray(doubles(n, -1, 1)));
        tasks(graph -> graph.task("solve", TriangularSolve::solve, n, l, x));
        streams(() -> solve(n, l, x));
    }

    static void solve(int n, DoubleArray l, DoubleArray x) {
        for (int j = 0; j < n; j++) {
            x.set(j, x.get(j) / l.get(j * n + j));
            for (@Parallel int i = j + 1; i < n; i++) {
                x.set(i, x.get(i) - l.get(i * n + j) * x.get(j));
            }
        }
    }
}

package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The most base pairs that each stretch of an RNA strand can form, from the shortest stretches up. */
final class Nussinov extends Everyday {
    Nussinov(Scale scale) {
        int n = size(scale.pick(2001, 451, 101, 29));
        int[] bases = input(ints(n, 0, 4));
        int[] best = part(0.25, updated(new int[n * n]));
        tasks(graph -> graph.task("fold", Nussinov::fold, n, bases, best));
        streams(() -> {
            for (int length = 1; length < n; length++) {
                int span = length;
                parallel(n - span, i -> score(i, i + span, n, bases, best));
            }
        });
    }

    static void fold(int n, int[] bases, int[] best) {
        for (int span = 1; span < n; span++) {
            for (@Parallel int i = 0; i < n - span; i++) {
                score(i, i + span, n, bases, best);
            }
        }
    }

    private static void score(int i, int j, int n, int[] bases, int[] best) {
        int pairs = 0;
        if (j - i > 1) {
            pairs = best[(i + 1) * n + j - 1] + (bases[i] + bases[j] == 3 ? 1 : 0);
        }
        for (int k = i; k < j; k++) {
            pairs = Math.max(pairs, best[i * n + k] + best[(k + 1) * n + j]);
        }
        best[i * n + j] = pairs;
    }
}

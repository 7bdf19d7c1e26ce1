package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Generations of Conway's game of life, on a board whose edges wrap around. */
final class Life extends Everyday {
    Life(Scale scale) {
        int h = size(scale.pick(4001, 401, 101, 23));
        int w = size(scale.pick(5003, 503, 203, 37));
        int steps = timeSteps(4);
        byte[] board = bytes(h * w);
        for (int i = 0; i < board.length; i++) {
            board[i] &= 1;
        }
        updated(board);
        byte[] next = scratch(new byte[h * w]);
        tasks(graph -> graph.task("play", Life::play, h, w, steps, board, next));
        streams(() -> {
            for (int t = 0; t < steps; t++) {
                parallel(h, y -> {
                    for (int x = 0; x < w; x++) {
                        next[y * w + x] = fate(y, x, h, w, board);
                    }
                });
                System.arraycopy(next, 0, board, 0, h * w);
            }
        });
    }

    static void play(int h, int w, int steps, byte[] board, byte[] next) {
        for (int t = 0; t < steps; t++) {
            for (@Parallel int y = 0; y < h; y++) {
                for (@Parallel int x = 0; x < w; x++) {
                    next[y * w + x] = fate(y, x, h, w, board);
                }
            }
            for (@Parallel int i = 0; i < h * w; i++) {
                board[i] = next[i];
            }
        }
    }

    private static byte fate(int y, int x, int h, int w, byte[] board) {
        int neighbours = 0;
        for (int dy = -1; dy <= 1; dy++) {
            for (int dx = -1; dx <= 1; dx++) {
                if (dy != 0 || dx != 0) {
                    neighbours += board[(y + dy + h) % h * w + (x + dx + w) % w];
                }
            }
        }
        return (byte) (neighbours == 3 || neighbours == 2 && board[y * w + x] == 1 ? 1 : 0);
    }
}

package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** A 3 x 3 convolution over all the channels of a square image, without padding, then a bias and a ReLU. */
final class ConvolutionLayer extends Everyday {
    private static final int K = 3;

    ConvolutionLayer(Scale scale) {
        int filters = size(scale.pick(96, 24, 12, 5));
        int channels = size(scale.pick(67, 19, 7, 3));
        int n = size(scale.pick(223, 61, 45, 13));
        float[] image = input(floats(channels * (n + K - 1) * (n + K - 1), -1, 1));
        float[] weights = input(floats(filters * channels * K * K, -1, 1));
        float[] bias = input(floats(filters, -1, 1));
        float[] maps = output(new float[filters * n * n]);
        tasks(graph -> graph.task("convolve", ConvolutionLayer::convolve, filters, channels, n, image, weights, bias,
                maps));
        streams(() -> parallel(filters * n, row -> {
            for (int x = 0; x < n; x++) {
                maps[row * n + x] = response(row / n, row % n, x, channels, n + K - 1, image, weights, bias);
            }
        }));
        launch("conv", new Shape(Math.ceilDiv(Math.ceilDiv(n, 4) * n, 128), Math.ceilDiv(filters, 8), 128, 1));
    }

    static void convolve(int filters, int channels, int n, float[] image, float[] weights, float[] bias, float[] maps) {
        for (@Parallel int f = 0; f < filters; f++) {
            for (@Parallel int y = 0; y < n; y++) {
                for (@Parallel int x = 0; x < n; x++) {
                    maps[(f * n + y) * n + x] = response(f, y, x, channels, n + K - 1, image, weights, bias);
                }
            }
        }
    }

    private static float response(int f, int y, int x, int channels, int side, float[] image, float[] weights,
            float[] bias) {
        float sum = bias[f];
        for (int c = 0; c < channels; c++) {
            for (int i = 0; i < K; i++) {
                for (int j = 0; j < K; j++) {
                    sum += image[(c * side + y + i) * side + x + j] * weights[((f * channels + c) * K + i) * K + j];
                }
            }
        }
        return Math.max(sum, 0);
    }
}

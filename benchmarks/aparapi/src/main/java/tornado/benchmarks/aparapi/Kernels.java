package tornado.benchmarks.aparapi;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import java.util.Iterator;
import java.util.List;
import tornado.benchmarks.aparapi.Aparapi.Launch;
import tornado.benchmarks.suite.Suite;

/** The suite's kernels, as an Aparapi user would write them. Each takes what the native twins take. */
final class Kernels {
    /** Aparapi has no reductions, so this many work-items each sum a chunk, and the host adds those up. */
    private static final int PARTS = 256;
    private static final int TILE = 16;

    private final Device device;
    private final Iterator<?> arguments;

    Kernels(Device device, List<?> arguments) {
        this.device = device;
        this.arguments = arguments.iterator();
    }

    Launch create(Suite entry) {
        return switch (entry) {
            case SAXPY -> saxpy(next(), next(), next(), next(), next());
            case CHAIN -> chain(next(), next(), next(), next(), next());
            case SUM -> sum(next(), next(), next());
            case DOT -> dot(next(), next(), next(), next());
            case OPTIONS -> options(next(), next(), next(), next(), next(), next());
            case NBODY -> nbody(next(), next(), next());
            case MANDELBROT -> mandelbrot(next(), next());
            case CONVOLUTION -> convolution(next(), next(), next(), next(), next());
            case STENCIL -> stencil(next(), next(), next());
            case TRANSPOSE -> transpose(next(), next(), next());
            case DFT -> dft(next(), next(), next(), next(), next());
            case SPMV -> spmv(next(), next(), next(), next(), next(), next());
            case GEMV -> gemv(next(), next(), next(), next(), next());
            case MATMUL -> matmul(next(), next(), next(), next());
            case TILED -> tiled(next(), next(), next(), next());
            case SOFTMAX -> softmax(next(), next(), next(), next());
            case RMSNORM -> rmsnorm(next(), next(), next(), next(), next());
        };
    }

    @SuppressWarnings("unchecked")
    private <T> T next() {
        return (T) arguments.next();
    }

    /** Aparapi's own choice of group would leave a small range on one core. */
    private Range line(int n) {
        return device.createRange(n, Math.min(n / 16, 1024));
    }

    private Range square(int width, int height) {
        return device.createRange2D(width, height, 256, 1);
    }

    private Launch saxpy(float[] x, float[] y, float[] result, int n, float alpha) {
        return new Launch(line(n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                result[i] = alpha * x[i] + y[i];
            }
        });
    }

    /** Kernels share no buffers, so the three tasks are three passes of one. */
    private Launch chain(float[] x, float[] y, float[] result, int n, float factor) {
        float[] scaled = new float[n];
        float[] shifted = new float[n];
        return new Launch(new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                if (getPassId() == 0) {
                    scaled[i] = factor * x[i];
                } else if (getPassId() == 1) {
                    shifted[i] = scaled[i] + y[i];
                } else {
                    result[i] = max(shifted[i], 0f);
                }
            }
        }, line(n), 3, () -> { });
    }

    private Launch sum(float[] x, float[] result, int n) {
        float[] parts = new float[PARTS];
        return reduction(parts, result, new Kernel() {
            @Override
            public void run() {
                float sum = 0;
                for (int i = n / PARTS * getGlobalId(); i < n / PARTS * (getGlobalId() + 1); i++) {
                    sum += x[i];
                }
                parts[getGlobalId()] = sum;
            }
        });
    }

    private Launch dot(float[] x, float[] y, float[] result, int n) {
        float[] parts = new float[PARTS];
        return reduction(parts, result, new Kernel() {
            @Override
            public void run() {
                float sum = 0;
                for (int i = n / PARTS * getGlobalId(); i < n / PARTS * (getGlobalId() + 1); i++) {
                    sum += x[i] * y[i];
                }
                parts[getGlobalId()] = sum;
            }
        });
    }

    private Launch reduction(float[] parts, float[] result, Kernel kernel) {
        return new Launch(kernel, line(PARTS), 1, () -> {
            kernel.get(parts);
            result[0] = 0;
            for (float part : parts) {
                result[0] += part;
            }
        });
    }

    private Launch options(float[] spot, float[] strike, float[] years, float[] call, float[] put, int n) {
        return new Launch(line(n), new Kernel() {
            private static final float RATE = 0.02f;
            private static final float VOLATILITY = 0.3f;

            @Override
            public void run() {
                int i = getGlobalId();
                float discounted = strike[i] * exp(-RATE * years[i]);
                float deviation = VOLATILITY * sqrt(years[i]);
                float d1 = log(spot[i] / discounted) / deviation + deviation / 2;
                float value = spot[i] * normalDistribution(d1) - discounted * normalDistribution(d1 - deviation);
                put[i] = value + discounted - spot[i];
                call[i] = value;
            }

            float normalDistribution(float x) {
                float t = 1 / (1 + 0.2316419f * abs(x));
                float series = 0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f)));
                float tail = 0.3989423f * exp(-x * x / 2) * (t * series);
                return x > 0 ? 1 - tail : tail;
            }
        });
    }

    private Launch nbody(float[] bodies, float[] acceleration, int n) {
        return new Launch(line(n), new Kernel() {
            private static final float SOFTENING = 0.01f;

            @Override
            public void run() {
                int i = getGlobalId();
                float ax = 0;
                float ay = 0;
                float az = 0;
                for (int j = 0; j < n; j++) {
                    float dx = bodies[4 * j] - bodies[4 * i];
                    float dy = bodies[4 * j + 1] - bodies[4 * i + 1];
                    float dz = bodies[4 * j + 2] - bodies[4 * i + 2];
                    float inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
                    float pull = bodies[4 * j + 3] * inverse * inverse * inverse;
                    ax += pull * dx;
                    ay += pull * dy;
                    az += pull * dz;
                }
                acceleration[3 * i] = ax;
                acceleration[3 * i + 1] = ay;
                acceleration[3 * i + 2] = az;
            }
        });
    }

    private Launch mandelbrot(float[] image, int n) {
        return new Launch(square(n, n), new Kernel() {
            private static final int MOST_STEPS = 256;

            @Override
            public void run() {
                float real = 3f * getGlobalId(0) / n - 2;
                float imaginary = 3f * getGlobalId(1) / n - 1.5f;
                float zr = 0;
                float zi = 0;
                int steps = 0;
                while (steps < MOST_STEPS && zr * zr + zi * zi <= 4) {
                    float next = zr * zr - zi * zi + real;
                    zi = 2 * zr * zi + imaginary;
                    zr = next;
                    steps++;
                }
                image[getGlobalId(1) * n + getGlobalId(0)] = (float) steps / MOST_STEPS;
            }
        });
    }

    private Launch convolution(float[] image, float[] filter, float[] result, int width, int height) {
        return new Launch(square(width, height), new Kernel() {
            private static final int RADIUS = 2;
            private static final int SIDE = 2 * RADIUS + 1;

            @Override
            public void run() {
                float sum = 0;
                for (int v = 0; v < SIDE; v++) {
                    for (int u = 0; u < SIDE; u++) {
                        int row = getGlobalId(1) + v - RADIUS;
                        int column = getGlobalId(0) + u - RADIUS;
                        if (row >= 0 && row < height && column >= 0 && column < width) {
                            sum += filter[v * SIDE + u] * image[row * width + column];
                        }
                    }
                }
                result[getGlobalId(1) * width + getGlobalId(0)] = sum;
            }
        });
    }

    private Launch stencil(float[] grid, float[] next, int n) {
        return new Launch(square(n, n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId(1);
                int j = getGlobalId(0);
                int at = i * n + j;
                if (i > 0 && i < n - 1 && j > 0 && j < n - 1) {
                    next[at] = 0.2f * (grid[at] + grid[at - 1] + grid[at + 1] + grid[at - n] + grid[at + n]);
                }
            }
        });
    }

    private Launch transpose(float[] matrix, float[] result, int n) {
        return new Launch(device.createRange2D(n, n, TILE, TILE), new Kernel() {
            @Override
            public void run() {
                result[getGlobalId(0) * n + getGlobalId(1)] = matrix[getGlobalId(1) * n + getGlobalId(0)];
            }
        });
    }

    private Launch dft(float[] real, float[] imaginary, float[] outReal, float[] outImaginary, int n) {
        return new Launch(line(n), new Kernel() {
            private static final float TURN = (float) (2 * Math.PI);

            @Override
            public void run() {
                int k = getGlobalId();
                float sumReal = 0;
                float sumImaginary = 0;
                for (int t = 0; t < n; t++) {
                    float angle = TURN * t * k / n;
                    float cosine = cos(angle);
                    float sine = sin(angle);
                    sumReal += real[t] * cosine + imaginary[t] * sine;
                    sumImaginary += imaginary[t] * cosine - real[t] * sine;
                }
                outReal[k] = sumReal;
                outImaginary[k] = sumImaginary;
            }
        });
    }

    private Launch spmv(int[] starts, int[] columns, float[] values, float[] x, float[] y, int n) {
        return new Launch(line(n), new Kernel() {
            @Override
            public void run() {
                int row = getGlobalId();
                float sum = 0;
                for (int k = starts[row]; k < starts[row + 1]; k++) {
                    sum += values[k] * x[columns[k]];
                }
                y[row] = sum;
            }
        });
    }

    private Launch gemv(float[] matrix, float[] x, float[] y, int rows, int columns) {
        return new Launch(line(rows), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId();
                float sum = 0;
                for (int j = 0; j < columns; j++) {
                    sum += matrix[i * columns + j] * x[j];
                }
                y[i] = sum;
            }
        });
    }

    private Launch matmul(float[] a, float[] b, float[] c, int n) {
        return new Launch(square(n, n), new Kernel() {
            @Override
            public void run() {
                int i = getGlobalId(1);
                int j = getGlobalId(0);
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            }
        });
    }

    private Launch tiled(float[] a, float[] b, float[] c, int n) {
        return new Launch(device.createRange2D(n, n, TILE, TILE), new Kernel() {
            @Local
            final float[] tileA = new float[TILE * TILE];
            @Local
            final float[] tileB = new float[TILE * TILE];

            @Override
            public void run() {
                int x = getLocalId(0);
                int y = getLocalId(1);
                int row = getGlobalId(1);
                int column = getGlobalId(0);
                float sum = 0;
                for (int start = 0; start < n; start += TILE) {
                    tileA[y * TILE + x] = a[row * n + start + x];
                    tileB[y * TILE + x] = b[(start + y) * n + column];
                    localBarrier();
                    for (int k = 0; k < TILE; k++) {
                        sum += tileA[y * TILE + k] * tileB[k * TILE + x];
                    }
                    localBarrier();
                }
                c[row * n + column] = sum;
            }
        });
    }

    private Launch softmax(float[] scores, float[] result, int rows, int columns) {
        return new Launch(line(rows), new Kernel() {
            @Override
            public void run() {
                int row = getGlobalId() * columns;
                float most = scores[row];
                for (int j = 0; j < columns; j++) {
                    most = max(most, scores[row + j]);
                }
                float sum = 0;
                for (int j = 0; j < columns; j++) {
                    float weight = exp(scores[row + j] - most);
                    result[row + j] = weight;
                    sum += weight;
                }
                for (int j = 0; j < columns; j++) {
                    result[row + j] = result[row + j] / sum;
                }
            }
        });
    }

    private Launch rmsnorm(float[] x, float[] weights, float[] result, int rows, int columns) {
        return new Launch(line(rows), new Kernel() {
            private static final float EPSILON = 1e-5f;

            @Override
            public void run() {
                int row = getGlobalId() * columns;
                float squares = 0;
                for (int j = 0; j < columns; j++) {
                    squares += x[row + j] * x[row + j];
                }
                float factor = 1 / sqrt(squares / columns + EPSILON);
                for (int j = 0; j < columns; j++) {
                    result[row + j] = weights[j] * (factor * x[row + j]);
                }
            }
        });
    }
}

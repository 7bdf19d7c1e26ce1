package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Lennard-Jones forces between all the particles that lie within a cutoff of each other. */
final class Particles extends Everyday {
    Particles(Scale scale) {
        int n = size(scale.pick(30_011, 2003, 601, 71));
        double cutoff = scalar(0.3);
        double[] x = input(doubles(n, 0, 1));
        double[] y = input(doubles(n, 0, 1));
        double[] z = input(doubles(n, 0, 1));
        double[] force = output(new double[3 * n]);
        tasks(graph -> graph.task("forces", Particles::forces, n, cutoff, x, y, z, force));
        streams(() -> parallel(n, i -> forceOn(i, n, cutoff, x, y, z, force)));
        launch("particles", Shape.linear(Math.ceilDiv(n, 64), 64));
    }

    static void forces(int n, double cutoff, double[] x, double[] y, double[] z, double[] force) {
        for (@Parallel int i = 0; i < n; i++) {
            forceOn(i, n, cutoff, x, y, z, force);
        }
    }

    private static void forceOn(int i, int n, double cutoff, double[] x, double[] y, double[] z, double[] force) {
        double fx = 0;
        double fy = 0;
        double fz = 0;
        for (int j = 0; j < n; j++) {
            if (j != i) {
                double dx = x[i] - x[j];
                double dy = y[i] - y[j];
                double dz = z[i] - z[j];
                double r2 = dx * dx + dy * dy + dz * dz;
                if (r2 < cutoff * cutoff && r2 > 0.001) {
                    double s2 = 0.001 / r2;
                    double s6 = s2 * s2 * s2;
                    double push = s2 * s6 * (2 * s6 - 1);
                    fx += push * dx;
                    fy += push * dy;
                    fz += push * dz;
                }
            }
        }
        force[3 * i] = fx;
        force[3 * i + 1] = fy;
        force[3 * i + 2] = fz;
    }
}

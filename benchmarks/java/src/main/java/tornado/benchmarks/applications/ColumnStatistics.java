package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The mean, standard deviation and maximum of each column of a table. */
final class ColumnStatistics extends Everyday {
    ColumnStatistics(Scale scale) {
        int rows = size(scale.pick(5003, 3001, 301, 37));
        int columns = size(scale.pick(6007, 501, 203, 41));
        double[][] table = input(doubles(rows, columns, -10, 100));
        double[] mean = output(new double[columns]);
        double[] deviation = output(new double[columns]);
        double[] most = output(new double[columns]);
        tasks(graph -> graph.task("describe", ColumnStatistics::describe, table, mean, deviation, most));
        streams(() -> parallel(columns, j -> column(j, table, mean, deviation, most)));
    }

    static void describe(double[][] table, double[] mean, double[] deviation, double[] most) {
        for (@Parallel int j = 0; j < mean.length; j++) {
            column(j, table, mean, deviation, most);
        }
    }

    private static void column(int j, double[][] table, double[] mean, double[] deviation, double[] most) {
        double sum = 0;
        double squares = 0;
        double max = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < table.length; i++) {
            sum += table[i][j];
            squares += table[i][j] * table[i][j];
            max = Math.max(max, table[i][j]);
        }
        mean[j] = sum / table.length;
        deviation[j] = Math.sqrt(squares / table.length - mean[j] * mean[j]);
        most[j] = max;
    }
}

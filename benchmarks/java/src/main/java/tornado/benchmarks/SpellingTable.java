package tornado.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.spellings.Spelling;

/** Each spelling's cost against that of the best spelling of its computation. */
final class SpellingTable {
    /** One kind of cost, with a figure for each spelling. One that failed has NaN. */
    record Cost(String heading, Target target, Map<Spelling, Double> figures) {
        double overBest(Spelling spelling) {
            return whole(spelling) / best(spelling.computation());
        }

        /** What the whole computation would cost, if the spelling does only a triangle of it. */
        private double whole(Spelling spelling) {
            return figures.get(spelling) / spelling.work();
        }

        private double best(String computation) {
            return figures.entrySet().stream().filter(figure -> figure.getKey().computation().equals(computation))
                    .mapToDouble(figure -> whole(figure.getKey())).filter(Double::isFinite).min().orElse(Double.NaN);
        }
    }

    private SpellingTable() {
    }

    static void print(List<Spelling> spellings, Report report, Cost... costs) {
        List<String> columns = new ArrayList<>(List.of("Spelling|%-26s"));
        List<Series> ratios = new ArrayList<>();
        for (Cost cost : costs) {
            columns.addAll(List.of(cost.heading() + "|%13.0f", "Of best|%7.2fx"));
            ratios.add(new Series(cost.heading() + " over the best spelling's", cost.target()));
        }
        Columns table = new Columns(columns.toArray(String[]::new));
        for (Spelling spelling : spellings) {
            List<Object> row = new ArrayList<>(List.of(spelling.id()));
            for (int i = 0; i < costs.length; i++) {
                row.add(costs[i].figures().get(spelling));
                row.add(ratios.get(i).add(spelling, costs[i].overBest(spelling)));
            }
            table.row(row.toArray());
        }
        if (spellings.equals(Catalogue.SPELLINGS)) {
            ratios.forEach(series -> report.judge(series.target(), series.worst()));
        }
    }
}

package tornado.benchmarks;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;

/** A whole {@code execute()} on the CPU device against parallel streams and OpenMP, all under JMH. */
final class CpuTable {
    private static final int WARM_UPS = 3;
    private static final int MEASUREMENTS = 3;

    private final Request request;
    private final Report report;

    private CpuTable(Request request, Report report) {
        this.request = request;
        this.report = report;
    }

    static void print(Request request, Report report) {
        CpuTable table = new CpuTable(request, report);
        table.print();
        Peer.find().ifPresent(table::compareWith);
    }

    private void print() {
        Series streams = new Series("CPU device's speed-up over parallel streams", Target.STREAMS_MEAN);
        Series openMp = new Series("CPU device's time over the OpenMP twin's", Target.OPENMP);
        Columns table = new Columns("Benchmark|%-11s", "Size|%-11s", "execute(), us|%13.1f", "Streams, us|%11.1f",
                "Speed-up|%7.2fx", "OpenMP, us|%10.1f", "Ratio|%5.2fx");
        for (Suite entry : request.entries()) {
            double ours = time(entry.name(), CpuSide.Side.DEVICE);
            double java = time(entry.name(), CpuSide.Side.STREAMS);
            double c = time(entry.name(), CpuSide.Side.OPENMP);
            table.row(entry.id(), entry.create(Scale.CPU).size(), ours, java, streams.add(entry, java / ours), c,
                    openMp.add(entry, ours / c));
        }
        table.row("Geom. mean", "", "", "", streams.mean(), "", openMp.mean());
        report.plot(streams);
        report.plot(openMp);
        if (request.entries().contains(Suite.SAXPY)) {
            double ours = time(CpuSide.SMALL, CpuSide.Side.DEVICE);
            double java = time(CpuSide.SMALL, CpuSide.Side.STREAMS);
            table.row(Suite.SAXPY.id(), Suite.smallSaxpy().size(), ours, java, java / ours);
            report.judge(Target.SMALL_TASK, java / ours);
        }
        if (request.isWholeSuite()) {
            double ours = time("the demo", select(Warp.class, "device"));
            double java = time("the demo's stream", select(Warp.class, "streams"));
            table.row("The demo", Warp.SIZE + " x " + Warp.SIZE, ours, java, java / ours);
            report.judge(Target.STREAMS_MEAN, streams.mean());
            report.judge(Target.STREAMS_WORST, streams.worst());
            report.judge(Target.OPENMP, openMp.mean());
            report.judge(Target.OPENMP_WORST, openMp.worst());
        }
    }

    private void compareWith(Peer peer) {
        System.out.println();
        Columns table = new Columns("Benchmark|%-11s", "execute(), us|%13.1f", peer.name() + ", us|%13.1f",
                "Speed-up|%7.2fx");
        DoubleStream.Builder speedUps = DoubleStream.builder();
        for (Suite entry : request.entries()) {
            double ours = time(entry.name(), CpuSide.Side.DEVICE);
            double theirs = time(entry.name(), CpuSide.Side.PEER);
            speedUps.add(theirs / ours);
            table.row(entry.id(), ours, theirs, theirs / ours);
        }
        table.row("Geom. mean", "", "", Series.geometricMean(speedUps.build()));
    }

    private double time(String entry, CpuSide.Side side) {
        return time((entry + ", " + side).toLowerCase(Locale.ROOT),
                select(CpuSide.class, "run").param("entry", entry).param("side", side.name()));
    }

    /** The median call, in microseconds. */
    private double time(String what, ChainedOptionsBuilder benchmark) {
        TimeValue each = TimeValue.milliseconds(request.quick() ? 150 : 500);
        return report.attempt(what, () -> new Runner(benchmark
                .mode(Mode.SampleTime)
                .timeUnit(TimeUnit.MICROSECONDS)
                .forks(request.quick() ? 1 : 2)
                .warmupIterations(WARM_UPS)
                .warmupTime(each)
                .measurementIterations(MEASUREMENTS)
                .measurementTime(each)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build()).runSingle().getPrimaryResult().getStatistics().getPercentile(50));
    }

    private static ChainedOptionsBuilder select(Class<?> type, String method) {
        return new OptionsBuilder().include(Pattern.quote(type.getName() + "." + method) + "$");
    }
}

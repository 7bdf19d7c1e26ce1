package tornado.benchmarks;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.FloatWorkload;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.twins.OpenClTwin;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** A whole {@code execute()} on an OpenCL device against a bare launch of a hand-written kernel and its wait. */
final class OpenClTable {
    private static final int FEWEST_PAIRS = 9;

    private OpenClTable() {
    }

    static void print(Request request, Report report) {
        Series ratios = new Series("OpenCL time over the hand-written twin's", Target.OPENCL);
        Columns table = new Columns("Benchmark|%-11s", "Size|%-11s", "execute(), us|%13.1f", "Twin, us|%10.1f",
                "Twin's group|%12s", "Ratio|%5.2fx");
        List<Suite> entries = request.entries().stream().filter(OpenClTwin::exists).toList();
        for (Suite entry : entries) {
            ratios.add(entry, report.attempt(entry.id(), () -> compare(entry, request.quick(), table)));
        }
        if (!entries.isEmpty()) {
            report.plot(ratios);
        }
        if (request.isWholeSuite()) {
            report.judge(Target.OPENCL, ratios.worst());
        }
    }

    static void check(Request request, Report report) {
        request.entries().stream().filter(OpenClTwin::exists).forEach(entry -> report.attempt(entry.id(), () -> {
            FloatWorkload workload = entry.create(Scale.SIMULATOR);
            Check.checkKernel(workload);
            try (OpenClTwin twin = new OpenClTwin(Plans.deviceName(), entry, workload)) {
                twin.run(OpenClTwin.DRIVERS_CHOICE);
                twin.check();
            }
            System.out.println(entry.id() + ": the kernel and its twin agree");
            return 0.0;
        }));
    }

    /** The two sides take turns, so that whatever else the machine does slows both alike. */
    private static double compare(Suite entry, boolean quick, Columns table) throws TornadoExecutionPlanException {
        boolean isGpu = TornadoExecutionPlan.DEFAULT_DEVICE.getDeviceType() == TornadoDeviceType.GPU;
        FloatWorkload workload = entry.create(isGpu && !quick ? Scale.GPU : Scale.CPU);
        Duration period = Duration.ofMillis(quick ? 300 : 2000);
        try (TornadoExecutionPlan plan = Plans.resident(workload);
                OpenClTwin twin = new OpenClTwin(Plans.deviceName(), entry, workload)) {
            int group = fastestGroup(twin, period.dividedBy(8));
            Plans.check(plan, workload);
            DoubleStream.Builder ours = DoubleStream.builder();
            DoubleStream.Builder theirs = DoubleStream.builder();
            long deadline = System.nanoTime() + period.toNanos();
            for (int pair = 0; pair < FEWEST_PAIRS || System.nanoTime() < deadline; pair++) {
                ours.add(Medians.time(plan::execute));
                theirs.add(Medians.time(() -> twin.run(group)));
            }
            twin.check();
            double time = Medians.of(ours.build());
            double twinTime = Medians.of(theirs.build());
            table.row(entry.id(), workload.size(), time, twinTime,
                    group == OpenClTwin.DRIVERS_CHOICE ? "driver's" : String.valueOf(group), time / twinTime);
            return time / twinTime;
        }
    }

    private static int fastestGroup(OpenClTwin twin, Duration period) {
        return IntStream.of(OpenClTwin.DRIVERS_CHOICE, 64, 256)
                .mapToObj(group -> Map.entry(group, Medians.over(period, () -> Medians.time(() -> twin.run(group)))))
                .min(Comparator.comparingDouble(Map.Entry::getValue)).orElseThrow().getKey();
    }
}

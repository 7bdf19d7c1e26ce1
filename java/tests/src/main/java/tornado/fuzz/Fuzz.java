package tornado.fuzz;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The differential fuzzer: random Java kernels must do on each device exactly what they do on the JVM. */
public final class Fuzz {
    private static final int PROGRESS_INTERVAL = 1000;

    private final Settings settings;
    private final PrintStream out;
    private final UnaryOperator<String> plantedBug;
    private final AtomicLong nextSeed;
    private final List<Job.Result> failures = new ArrayList<>();
    /** For each device, how many programs each optimisation applied to. */
    private final Map<Device, Map<String, Integer>> optimizations = new EnumMap<>(Device.class);
    /** The same for the steps of schedules. */
    private final Map<Device, Map<String, Integer>> steps = new EnumMap<>(Device.class);
    private final long startTime = System.nanoTime();
    private int kernels;
    private int faulting;
    private long lines;

    /** @param plantedBug null, or for the fuzzer's own tests a change to each source that only the devices see */
    Fuzz(Settings settings, PrintStream out, UnaryOperator<String> plantedBug) {
        this.settings = settings;
        this.out = out;
        this.plantedBug = plantedBug;
        nextSeed = new AtomicLong(settings.seed());
    }

    public static void main(String[] args) throws InterruptedException {
        if (List.of(args).contains("--help")) {
            System.out.print(Settings.USAGE);
            return;
        }
        try {
            Settings settings = Settings.parse(args);
            if (settings.print()) {
                programs(settings.suite(), settings.seed(), settings.seed() + settings.count())
                        .forEach(program -> System.out.println(program.source()));
            } else if (!new Fuzz(settings, System.out, null).run().isEmpty()) {
                System.exit(1);
            }
        } catch (IllegalArgumentException e) {
            System.err.print("fuzz: " + e.getMessage() + "\n" + Settings.USAGE);
            System.exit(2);
        } catch (IOException | ExecutionException e) {
            System.err.println("fuzz: " + e.getMessage());
            System.exit(2);
        }
    }

    /** Tries all the kernels, and returns the failures in order of seed, the first few of them shrunk. */
    List<Job.Result> run() throws IOException, InterruptedException, ExecutionException {
        Path folder = Files.createTempDirectory("tornado-fuzz");
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Callable<Void>> jobs = IntStream.range(0, settings.jobs())
                    .<Callable<Void>>mapToObj(i -> () -> work(folder.resolve("job" + i))).toList();
            for (Future<Void> job : threads.invokeAll(jobs)) {
                job.get();
            }
            optimizations.forEach((device, counts) -> out.println("Optimisations on " + device + ": " + counts));
            steps.forEach((device, counts) -> out.println("Steps on " + device + ": " + counts));
            summarise();
            failures.sort(Comparator.comparing(failure -> failure.program().seed()));
            shrink(folder.resolve("shrink"));
        } finally {
            Folders.delete(folder);
        }
        return failures;
    }

    private Void work(Path folder) throws IOException {
        long end = settings.seed() + settings.count();
        try (Job job = new Job(settings, folder, plantedBug)) {
            for (long from; (from = nextSeed.getAndAdd(settings.batch())) < end;) {
                for (List<Program> programs : programs(settings.suite(), from, Math.min(from + settings.batch(), end))
                        .stream()
                        .collect(Collectors.groupingBy(program -> Program.usesContext(program.seed()))).values()) {
                    tally(programs, job.run(programs));
                }
            }
        } finally {
            nextSeed.set(end);
        }
        return null;
    }

    static List<Program> programs(long from, long to) {
        return programs(Suite.KERNELS, from, to);
    }

    static List<Program> programs(Suite suite, long from, long to) {
        return LongStream.range(from, to).mapToObj(suite::generate).toList();
    }

    private synchronized void tally(List<Program> programs, List<Job.Result> results) {
        for (Job.Result result : results) {
            count(result.verdict().optimizations(), optimizations, result.device());
            count(result.verdict().steps(), steps, result.device());
        }
        for (Program program : programs) {
            List<Job.Result> own = results.stream().filter(result -> result.program() == program).toList();
            List<Job.Result> failed = own.stream().filter(result -> result.verdict().failed()).toList();
            failed.forEach(failure -> out.println(headline(failure)));
            failed.stream().limit(1).forEach(failures::add);
            faulting += own.stream().allMatch(result -> result.verdict().kind() == Verdict.Kind.SAME_FAULT) ? 1 : 0;
            lines += program.members().print().lines().count();
            if (++kernels % PROGRESS_INTERVAL == 0 && kernels < settings.count()) {
                summarise();
            }
        }
    }

    private static void count(List<String> names, Map<Device, Map<String, Integer>> counts, Device device) {
        names.forEach(name -> counts.computeIfAbsent(device, first -> new TreeMap<>()).merge(name, 1, Integer::sum));
    }

    private void summarise() {
        out.printf("%d kernels (%d lines) on %s in %d s: %d same result, %d same exception, %d failed%n", kernels,
                lines, settings.devices(), TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startTime),
                kernels - faulting - failures.size(), faulting, failures.size());
    }

    private void shrink(Path folder) throws IOException {
        try (Job job = new Job(settings, folder, plantedBug)) {
            for (int i = 0; i < Math.min(settings.shrink(), failures.size()); i++) {
                Job.Result small = job.shrink(failures.get(i));
                failures.set(i, small);
                String call = settings.suite() == Suite.KERNELS ? "Called as " + small.program().call() + "\n" : "";
                out.printf("%nShrunk %s%n%s%n%s", headline(small), call, small.program().source());
            }
        }
    }

    private static String headline(Job.Result failure) {
        return "seed " + failure.program().seed() + " on " + failure.device() + ": " + failure.verdict();
    }
}

package tornado.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** One thread's means of trying kernels: javac, and a worker for each device. */
final class Job implements AutoCloseable {
    record Result(Program program, Device device, Verdict verdict) {
    }

    private final Javac javac;
    private final Map<Device, WorkerProcess> workers = new EnumMap<>(Device.class);

    Job(Settings settings, Path folder, UnaryOperator<String> plantedBug) throws IOException {
        Files.createDirectories(folder);
        javac = new Javac(folder.resolve("classes"), plantedBug);
        settings.devices().forEach(device -> workers.put(device, new WorkerProcess(device, settings, folder)));
    }

    /** Tries the kernels together on every device, and those that fail again alone, to blame the right one. */
    List<Result> run(List<Program> programs) throws IOException {
        Batch batch = javac.compile(programs);
        List<Result> results = new ArrayList<>();
        for (Device device : workers.keySet()) {
            List<Verdict> verdicts = workers.get(device).run(batch);
            for (int i = 0; i < programs.size(); i++) {
                results.add(new Result(programs.get(i), device, verdicts.get(i)));
            }
        }
        for (int from = 0; programs.size() > 1 && from < results.size(); from += programs.size()) {
            retryAlone(results.subList(from, from + programs.size()));
        }
        return results;
    }

    private void retryAlone(List<Result> together) throws IOException {
        Result first = together.stream().filter(result -> result.verdict.failed()).findFirst().orElse(null);
        if (first == null) {
            return;
        }
        int firstIndex = together.indexOf(first);
        for (int i = firstIndex; i < together.size(); i++) {
            if (together.get(i).verdict.failed()) {
                together.set(i, runAlone(together.get(i).program, first.device));
            }
        }
        if (together.stream().noneMatch(result -> result.verdict.failed())) {
            Verdict verdict = new Verdict(first.verdict.kind(),
                    "only in the batch from seed " + together.get(0).program.seed() + ": " + first.verdict.detail(),
                    first.verdict.optimizations(), first.verdict.schedules());
            together.set(firstIndex, new Result(first.program, first.device, verdict));
        }
    }

    private Result runAlone(Program program, Device device) throws IOException {
        return new Result(program, device, workers.get(device).run(javac.compile(List.of(program))).get(0));
    }

    /** The smallest kernel found that fails in the same way. */
    Result shrink(Result failure) throws IOException {
        Result[] smallest = {failure};
        Shrinker.shrink(failure.program.members(), members -> {
            try {
                Result result = runAlone(failure.program.with(members), failure.device);
                boolean same = result.verdict.kind() == failure.verdict.kind();
                smallest[0] = same ? result : smallest[0];
                return same;
            } catch (Javac.Rejected e) {
                return false;
            }
        });
        return smallest[0];
    }

    @Override
    public void close() {
        workers.values().forEach(WorkerProcess::close);
    }
}

package tornado.fuzz;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Keeps a {@link Worker} running for one device, and turns its crashes and hangs into verdicts. */
final class WorkerProcess implements AutoCloseable {
    private static final int LOG_LINES_SHOWN = 12;

    private final Device device;
    private final Settings settings;
    private final Path folder;
    private final Path log;
    private Process process;
    private ObjectOutputStream requests;
    private ObjectInputStream replies;

    WorkerProcess(Device device, Settings settings, Path folder) {
        this.device = device;
        this.settings = settings;
        this.folder = folder;
        log = folder.resolve(device + ".log");
    }

    List<Verdict> run(Batch batch) throws IOException {
        if (process == null) {
            start();
        }
        CompletableFuture<Void> deadline = new CompletableFuture<>();
        Process watched = process;
        deadline.orTimeout(settings.timeout(), TimeUnit.SECONDS).exceptionally(late -> {
            kill(watched);
            return null;
        });
        try {
            requests.writeObject(batch);
            requests.reset();
            requests.flush();
            return List.of((Verdict[]) replies.readObject());
        } catch (IOException | ClassNotFoundException e) {
            Verdict verdict = deadline.isCompletedExceptionally()
                    ? new Verdict(Verdict.Kind.HUNG, "no answer in " + settings.timeout() + " s")
                    : new Verdict(Verdict.Kind.CRASHED, lastWords());
            close();
            return Collections.nCopies(batch.entries().size(), verdict);
        } finally {
            deadline.complete(null);
        }
    }

    private void start() throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        List<String> command = new ArrayList<>(List.of(java.toString(),
                "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+DisplayVMOutputToStderr",
                "-XX:-CreateCoredumpOnCrash", "--enable-native-access=ALL-UNNAMED",
                "-Dtornado.recover.bailout=false", "-Dtornado.verify.ir=true", "-Dtornado.print.optimizations=true",
                "-Dtornado.print.schedule=true",
                "-Dtornado.cache.dir=" + folder.resolve("cache"), "-XX:ErrorFile=" + folder.resolve("crash-%p.log")));
        command.addAll(settings.properties());
        command.addAll(List.of("-cp", Folders.classPath(), Worker.class.getName(), "" + settings.schedules()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
        device.selectIn(builder.environment());
        process = builder.start();
        try {
            replies = new ObjectInputStream(process.getInputStream());
            replies.readObject();
            requests = new ObjectOutputStream(process.getOutputStream());
        } catch (IOException | ClassNotFoundException e) {
            throw new IOException("the " + device + " worker did not start: " + lastWords(), e);
        }
    }

    private String lastWords() throws IOException {
        int status = process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS)
                .thenApply(ended -> ended.destroyForcibly().onExit().join().exitValue()).join();
        // The JVM's report of a crash in native code names the function.
        Path report = folder.resolve("crash-" + process.pid() + ".log");
        return new String(Files.readAllBytes(Files.exists(report) ? report : log)).lines().limit(LOG_LINES_SHOWN)
                .collect(Collectors.joining("\n", "exit status " + status + "\n", ""));
    }

    private static void kill(Process worker) {
        worker.descendants().forEach(ProcessHandle::destroyForcibly);
        worker.destroyForcibly();
    }

    @Override
    public void close() {
        if (process != null) {
            kill(process);
            process.onExit().join();
            process = null;
        }
    }
}

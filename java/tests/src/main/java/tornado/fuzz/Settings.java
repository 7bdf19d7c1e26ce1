package tornado.fuzz;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The fuzzer's command line. */
record Settings(Suite suite, long seed, int count, int jobs, int batch, int shrink, int timeout, int schedules,
        List<Device> devices, List<String> properties, boolean print) {
    static final String USAGE = """
            Usage: tornado.fuzz.Fuzz [OPTION...]
              --suite NAME    kernels (any code, the default), loops (the shapes that are optimised), nests (the many
                              ways to write them) or graphs
              --seed N        the first kernel's seed; the others follow it (default 1)
              --count N       how many kernels to try (default 100)
              --jobs N        how many batches to run at once (default: one for each core)
              --devices LIST  any of cpu, simulator, ptx (simulated), gpu, gpu_ptx and opencl (default cpu,simulator)
              --batch N       how many kernels share one run of the device's compiler (default 10)
              --shrink N      how many failures to shrink (default 3)
              --timeout N     the seconds after which a batch has hung (default 120)
              --schedules N   the percentage of seeds that get random schedules (default 50)
              --print         print the kernels instead of running them
              -Dtornado.X=Y   an option for the devices
            """;

    static Settings parse(String... args) {
        Map<String, String> values = new HashMap<>(Map.of("--seed", "1", "--count", "100", "--batch", "10", "--shrink",
                "3", "--timeout", "120", "--devices", "cpu,simulator", "--suite", "kernels", "--schedules", "50",
                "--jobs", Integer.toString(Runtime.getRuntime().availableProcessors())));
        List<String> properties = new ArrayList<>();
        boolean print = false;
        for (int i = 0; i < args.length; i++) {
            if (args[i].startsWith("-D")) {
                properties.add(args[i]);
            } else if (args[i].equals("--print")) {
                print = true;
            } else if (!values.containsKey(args[i])) {
                throw new IllegalArgumentException("unknown option " + args[i]);
            } else if (i + 1 == args.length) {
                throw new IllegalArgumentException(args[i] + " needs a value");
            } else {
                values.put(args[i], args[++i]);
            }
        }
        return new Settings(named("suite", Suite.values(), values.get("--suite")), number(values, "--seed", 0),
                number(values, "--count", 1), number(values, "--jobs", 1), number(values, "--batch", 1),
                number(values, "--shrink", 0), number(values, "--timeout", 1), number(values, "--schedules", 0),
                Stream.of(values.get("--devices").split(",")).map(name -> named("device", Device.values(), name))
                        .toList(), properties, print);
    }

    private static int number(Map<String, String> values, String option, int least) {
        String text = values.get(option);
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least) {
            throw new IllegalArgumentException(option + " needs a number from " + least + " to 999999999, not " + text);
        }
        return Integer.parseInt(text);
    }

    private static <T> T named(String what, T[] choices, String name) {
        return Stream.of(choices).filter(choice -> choice.toString().equals(name)).findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown " + what + " " + name));
    }
}

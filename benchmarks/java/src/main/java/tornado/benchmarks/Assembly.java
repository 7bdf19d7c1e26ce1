package tornado.benchmarks;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.twins.Nvrtc;

/** How long NVRTC takes to make sm_90 cubins of some kernels, and what ptxas says of them. */
record Assembly(double milliseconds, String log) {
    static final Pattern SPILLS = Pattern.compile("([0-9]+) bytes spill stores");

    private static final String TARGET = "sm_90";
    private static final String[] FLAGS = {"--minimal", "--no-cache", "--ptxas-options=-v"};
    private static final String[] OUR_FLAGS =
            Stream.concat(Stream.of(FLAGS), Stream.of("--fmad=false")).toArray(String[]::new);
    private static final Pattern REGISTERS = Pattern.compile("Used ([0-9]+) registers");

    static Assembly of(Nvrtc nvrtc, List<String> sources) {
        StringBuilder log = new StringBuilder();
        double time = Medians.time(
                () -> sources.forEach(source -> log.append(nvrtc.compile(source, TARGET, OUR_FLAGS).log())));
        return new Assembly(time / 1e3, log.toString());
    }

    static double registersOfTwin(Nvrtc nvrtc, Entry entry) {
        return numbers(REGISTERS, nvrtc.compileTwin(entry.twin(), TARGET, FLAGS).log()).max().orElseThrow();
    }

    static DoubleStream numbers(Pattern pattern, String text) {
        return pattern.matcher(text).results().mapToDouble(match -> Double.parseDouble(match.group(1)));
    }

    /** The most that any of the kernels needs. */
    double registers() {
        return numbers(REGISTERS, log).max().orElseThrow();
    }

    double spilledBytes() {
        return numbers(SPILLS, log).sum();
    }
}

package tornado.benchmarks;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Suite;

/** The command line. */
record Request(Set<Table> tables, Set<Entry> chosen, Set<Arithmetic> modes, boolean quick, boolean check,
        Optional<Path> chart) {
    static final String USAGE = """
            Usage: tornado.benchmarks.Main [--quick | --check] [--chart FILE.svg] [MODE...] [TABLE...] [BENCHMARK...]

              --quick   rougher times, sooner
              --check   time nothing; check the kernels and their twins on the default device, at small sizes
              --chart   draw the ratios

            Modes:      %s
            Tables:     %s
            Benchmarks, which may also be named by their group, or by a start that ends in an underscore:
            %s
            The group everyday is polybench and applications. Naming none of a kind selects them all."""
            .formatted(names(Arithmetic.values()), names(Table.values()), Catalogue.GROUPS.entrySet().stream()
                    .filter(group -> group.getValue() != Catalogue.EVERYDAY)
                    .map(group -> "  " + group.getKey() + ": "
                            + group.getValue().stream().map(Entry::id).collect(Collectors.joining(" ")))
                    .collect(Collectors.joining("\n")));

    /** Throws {@link IllegalArgumentException} for a bad one. */
    static Request parse(String... arguments) {
        EnumSet<Table> tables = EnumSet.noneOf(Table.class);
        Set<Entry> entries = new HashSet<>();
        EnumSet<Arithmetic> modes = EnumSet.noneOf(Arithmetic.class);
        boolean quick = false;
        boolean check = false;
        Path chart = null;
        for (Deque<String> words = new ArrayDeque<>(List.of(arguments)); !words.isEmpty();) {
            String word = words.pop();
            switch (word) {
                case "--quick" -> quick = true;
                case "--check" -> check = true;
                case "--chart" -> {
                    if (words.isEmpty()) {
                        throw new IllegalArgumentException("--chart needs a file");
                    }
                    chart = Path.of(words.pop());
                }
                default -> {
                    List<? extends Entry> named = Catalogue.find(word.toLowerCase(Locale.ROOT));
                    entries.addAll(named);
                    if (named.isEmpty() && !select(word, Table.values(), tables)
                            && !select(word, Arithmetic.values(), modes)) {
                        throw new IllegalArgumentException(
                                "There is no mode, table, benchmark or option '" + word + "'");
                    }
                }
            }
        }
        return new Request(orAll(tables), entries.isEmpty() ? Set.copyOf(Catalogue.ALL) : entries, orAll(modes), quick,
                check, Optional.ofNullable(chart));
    }

    /** The mode for what is done only once. */
    Arithmetic firstMode() {
        return modes.iterator().next();
    }

    /** The chosen benchmarks of the core suite. */
    List<Suite> entries() {
        return among(Catalogue.CORE);
    }

    /** Those of the candidates that were chosen, in their order. */
    <T extends Entry> List<T> among(List<T> candidates) {
        return candidates.stream().filter(chosen::contains).toList();
    }

    /** Whether the whole core suite runs, as it must for a verdict on a mean or on the worst. */
    boolean isWholeSuite() {
        return chosen.containsAll(Catalogue.CORE);
    }

    private static <E extends Enum<E>> boolean select(String word, E[] choices, Set<E> chosen) {
        Optional<E> match = Stream.of(choices).filter(choice -> choice.name().equalsIgnoreCase(word)).findFirst();
        match.ifPresent(chosen::add);
        return match.isPresent();
    }

    private static <E extends Enum<E>> Set<E> orAll(EnumSet<E> chosen) {
        return chosen.isEmpty() ? EnumSet.complementOf(chosen) : chosen;
    }

    private static String names(Enum<?>[] choices) {
        return Stream.of(choices).map(Enum::name).collect(Collectors.joining(" ")).toLowerCase(Locale.ROOT);
    }
}

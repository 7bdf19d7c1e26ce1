package tornado.benchmarks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import tornado.benchmarks.applications.Application;
import tornado.benchmarks.polybench.PolyBench;
import tornado.benchmarks.spellings.Spelling;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Suite;

/** Every benchmark, and the names that select them. */
final class Catalogue {
    static final List<Suite> CORE = List.of(Suite.values());
    static final List<EverydayEntry> EVERYDAY =
            Stream.<EverydayEntry>concat(Stream.of(PolyBench.values()), Stream.of(Application.values())).toList();
    static final List<Spelling> SPELLINGS = List.of(Spelling.values());
    static final List<Entry> ALL = Stream.of(CORE, EVERYDAY, SPELLINGS).<Entry>flatMap(List::stream).toList();
    static final Map<String, List<? extends Entry>> GROUPS = new LinkedHashMap<>();

    static {
        GROUPS.put("core", CORE);
        GROUPS.put("polybench", List.of(PolyBench.values()));
        GROUPS.put("applications", List.of(Application.values()));
        GROUPS.put("everyday", EVERYDAY);
        GROUPS.put("spellings", SPELLINGS);
    }

    private Catalogue() {
    }

    /** The benchmarks that a group's name, a benchmark's, or a start of theirs and an underscore stands for. */
    static List<? extends Entry> find(String word) {
        return GROUPS.getOrDefault(word, ALL.stream()
                .filter(entry -> word.endsWith("_") ? entry.id().startsWith(word) : entry.id().equals(word)).toList());
    }
}

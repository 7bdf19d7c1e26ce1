package tornado.benchmarks.suite;

/** An entry whose workload is an {@link Everyday}. */
public interface EverydayEntry extends Entry {
    @Override
    Everyday create(Scale scale);
}

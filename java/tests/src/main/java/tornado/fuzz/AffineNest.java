package tornado.fuzz;

import java.util.ArrayList;
import java.util.List;

import tornado.fuzz.Sketch.Size;

/** Parallel loops around counted ones, whose loads have any affine subscripts and arrays that only just fit. */
final class AffineNest {
    /** The counter stays from {@code low} to {@code high} in the first execution. */
    private record Counter(String name, int low, int high) {
    }

    private final Sketch sketch;
    private final Dice dice;
    private final Type type;
    private final List<Counter> counters = new ArrayList<>();

    AffineNest(Sketch sketch, Type type) {
        this.sketch = sketch;
        this.type = type;
        dice = sketch.dice;
    }

    Node generate() {
        Size[] ends = new Size[dice.between(1, 3)];
        List<String> headers = new ArrayList<>();
        for (int i = 0; i < ends.length; i++) {
            ends[i] = sketch.count(dice.between(3, new int[] {300, 40, 12}[ends.length - 1]));
            headers.add("@Parallel " + header("i" + i, ends[i]));
        }
        String[] indices = counters.stream().map(Counter::name).toArray(String[]::new);
        Node nest = Node.block(List.of(Sketch.declare(type, "sum", sketch.formula(type, load(), load())),
                innerLoops(dice.below(3)), sketch.output(type, ends).store(Node.primary(type, "sum"), indices)));
        for (String header : headers.reversed()) {
            nest = Sketch.loop(header, nest);
        }
        return nest;
    }

    private Node innerLoops(int depth) {
        if (depth == 0) {
            Node update = Node.statement("sum += #;", sketch.formula(type, load()));
            return dice.percent(80) ? update : Node.statement("if (" + dice.pick(counters).name + " > 2) {\n#}",
                    Node.block(List.of(update)));
        }
        // Sometimes a triangle.
        Counter outer = dice.pick(counters);
        Size end = dice.percent(20) ? new Size(outer.name, outer.high, outer.high) : sketch.count(dice.between(1, 9));
        String header = header("k" + depth, end);
        return Sketch.loop(header, innerLoops(depth - 1));
    }

    private String header(String name, Size end) {
        int start = dice.percent(70) ? 0 : dice.between(1, 2);
        int step = dice.percent(75) ? 1 : dice.between(2, 3);
        int span = Math.max(end.usual() - 1 - start, 0) / step * step;
        if (dice.percent(15)) {
            counters.add(new Counter(name, end.usual() - 1 - span, end.usual() - 1));
            return "int %s = %s - 1; %1$s >= %d; %1$s -= %d".formatted(name, end, start, step);
        }
        counters.add(new Counter(name, start, start + span));
        return "int %s = %d; %1$s %s; %1$s += %d".formatted(name, start,
                dice.percent(80) ? "< " + end : "<= " + end + " - 1", step);
    }

    private Node load() {
        StringBuilder index = new StringBuilder();
        int low = 0;
        int high = 0;
        for (Counter counter : counters) {
            int factor = dice.percent(35) ? 0 : dice.percent(50) ? 1 : dice.between(-4, 40);
            low += factor * (factor < 0 ? counter.high : counter.low);
            high += factor * (factor < 0 ? counter.low : counter.high);
            index.append(factor == 0 ? "" : factor == 1 ? counter.name + " + "
                    : counter.name + " * " + sketch.fixed(factor) + " + ");
        }
        int wrong = sketch.takesRisk() ? dice.pick(List.of(-1, 1, Integer.MIN_VALUE)) : 0;
        index.append(sketch.scalar(-low, -low, wrong - low)).append(dice.percent(20) ? overflow() : "");
        return sketch.vector(type, high - low + 1, sketch.inputRole()).load(index.toString());
    }

    /** A term that is zero only because ints wrap, or a risky one that is zero for only some counters. */
    private String overflow() {
        String counter = dice.pick(counters).name;
        if (sketch.takesRisk()) {
            return " + " + counter + " * " + sketch.scalar(0, 0, 1 << dice.between(28, 31));
        }
        return switch (dice.below(3)) {
            case 0 -> " + %s * %s * %2$s".formatted(counter, sketch.fixed(1 << 16));
            case 1 -> " + %s + %1$s + 2".formatted(sketch.fixed(Integer.MAX_VALUE));
            default -> " + %s * %s - %1$s * %s".formatted(counter, sketch.fixed(0x7000_0001),
                    sketch.fixed(0x7000_0001));
        };
    }
}

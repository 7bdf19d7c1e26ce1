package tornado.fuzz;

import static tornado.fuzz.Sketch.declare;
import static tornado.fuzz.Sketch.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

import tornado.fuzz.Sketch.Size;
import tornado.fuzz.Sketch.Tensor;

/**
 * A nest over rows i, columns j and a depth k, written in one of the ways that normalisation makes alike: only the
 * outer loop annotated, in i-k-j order, flattened, imperfect, triangular, guarded, strided or counting down.
 * Consecutive seeds take the shapes in turn.
 */
final class NestSpellings {
    private final Sketch sketch;
    private final Dice dice;
    private final Type type;
    private final Size rows;
    private final Size columns;
    private final Size depth;

    private NestSpellings(long seed) {
        sketch = new Sketch(seed);
        dice = sketch.dice;
        type = dice.pick(LoopShapes.ARITHMETIC);
        // A GPU's tiles need some size, and the simulator takes its time.
        boolean isLarge = dice.percent(35);
        rows = extent(isLarge ? 100 : 1, isLarge ? 170 : 70);
        columns = dice.percent(35) ? rows : extent(isLarge ? 100 : 1, isLarge ? 170 : 70);
        depth = dice.percent(25) ? rows : extent(isLarge ? 16 : 1, 70);
    }

    static Program generate(long seed) {
        NestSpellings nests = new NestSpellings(seed);
        List<Supplier<Node>> all = List.of(nests::localSum, nests::sumInMemory, nests::depthInTheMiddle,
                nests::imperfect, nests::scratchArray, nests::nestedSums, nests::timeLoop);
        nests.sketch.addTask(all.get((int) (seed % all.size())).get());
        return nests.sketch.finish(Suite.NESTS, seed);
    }

    private Size extent(int least, int most) {
        int any = dice.between(least, most);
        return sketch.count(sketch.isTidy ? (any + 7) / 8 * 8 : any);
    }

    private Node localSum() {
        Tensor out = sketch.output(type, rows, columns);
        Node start = dice.percent(70) ? zero() : out.load("i", "j");
        return band(declare(type, "sum", start), overDepth(List.of("i", "j"), add("sum", term())),
                out.store(sketch.formula(type, variable("sum")), "i", "j"));
    }

    private Node sumInMemory() {
        Tensor out = sketch.output(type, rows, columns);
        return band(dice.percent(60) ? out.store(sketch.formula(type, out.load("i", "j")), "i", "j") : nothing(),
                overDepth(List.of("i", "j"), addTo(out, term(), "i", "j")));
    }

    private Node depthInTheMiddle() {
        Tensor out = sketch.output(type, rows, columns);
        Node factor = declare(type, "factor", sketch.formula(type, sketch.input(type, rows, depth).load("i", "k")));
        Node product = Node.operator(type, "factor * $", sketch.input(type, depth, columns).load("k", "j"));
        Node update = overColumns(false, addTo(out, product, "i", "j"));
        if (dice.percent(15)) {
            update = when("factor > 0", update);
        }
        return overRows(dice.percent(60) ? overColumns(false, out.store(zero(), "i", "j")) : nothing(),
                overDepth(List.of("i"), factor, update),
                dice.percent(30) ? overColumns(false, out.store(sketch.formula(type, out.load("i", "j")), "i", "j"))
                        : nothing());
    }

    /** Work for each row before, between and after loops over its columns. */
    private Node imperfect() {
        Tensor in = sketch.input(type, rows, columns);
        Tensor out = sketch.output(type, rows, columns);
        Tensor totals = sketch.output(type, rows);
        List<Node> body = new ArrayList<>(List.of(declare(type, "total", sketch.input(type, rows).load("i"))));
        for (int parts = dice.between(2, 4); parts > 0; parts--) {
            Node element = (dice.percent(50) ? in : out).load("i", "j");
            body.add(switch (dice.below(6)) {
                case 0 -> totals.store(sketch.formula(type, variable("total"), totals.load("i")), "i");
                case 1 -> overColumns(false, add("total", sketch.formula(type, element)));
                case 2 -> overColumns(false, addTo(totals, element, "i"));
                case 3 -> overColumns(false, out.store(sketch.formula(type, element, variable("total")), "i", "j"));
                case 4 -> loop("int j = 1; j < " + columns + "; j++", addTo(out, out.load("i", "j - 1"), "i", "j"));
                default -> overColumns(false, declare(type, "sum", element),
                        overDepth(List.of("i", "j"), add("sum", term())), out.store(variable("sum"), "i", "j"));
            });
        }
        body.add(addTo(totals, variable("total"), "i"));
        return overRows(Node.block(body));
    }

    /** As attention has: scores in an array of the iteration's own, and then their weighted sum. */
    private Node scratchArray() {
        int length = dice.between(2, 12);
        Node score = Node.primary(type, "own[m]");
        String each = "int m = 0; m < " + length + "; m++";
        Size many = new Size(Integer.toString(length), length, length);
        Node create = Node.statement("%s[] own = new %1$s[%d];".formatted(type.spelling, length));
        Node fill = add("own[m]", sketch.formula(type, sketch.input(type, rows, depth).load("i", "k"),
                sketch.input(type, many, depth).load("m", "k")));
        Node scores = dice.percent(50) ? loop(each, overDepth(List.of("i"), fill))
                : overDepth(List.of("i"), loop(each, fill));
        Node use = Node.block(List.of(declare(type, "sum", zero()),
                loop(each, add("sum", sketch.formula(type, score, sketch.input(type, many, columns).load("m", "j")))),
                sketch.output(type, rows, columns).store(variable("sum"), "i", "j")));
        return dice.percent(35) ? band(create, scores, use) : overRows(create, scores, overColumns(false, use));
    }

    /** The nearest of several centres, or a sum of scaled blocks. */
    private Node nestedSums() {
        Node inner = Node.block(List.of(declare(type, "sum", zero()),
                overDepth(List.of("i", "j"), add("sum", term()))));
        Node fold = dice.percent(50) ? when("sum < best", Node.statement("best = sum;\nplace = j;"))
                : add("best", sketch.formula(type, variable("sum"), sketch.input(type, columns).load("j")));
        return overRows(declare(type, "best", sketch.input(type, rows).load("i")), Node.statement("int place = -1;"),
                overColumns(false, inner, fold), sketch.output(type, rows).store(variable("best"), "i"),
                sketch.output(Type.INT, rows).store(Node.primary(Type.INT, "place"), "i"));
    }

    /** Launches whose bounds follow a loop on the host, as in an elimination. */
    private Node timeLoop() {
        Tensor out = sketch.output(type, rows, columns);
        Node term = sketch.formula(type, out.load("t", "j"), sketch.input(type, rows).load("i"));
        Node update = addTo(out, term, "i", "j");
        String inner = (dice.percent(50) ? "@Parallel " : "") + "int j = " + dice.pick("0", "t", "t + 1");
        return loop("int t = 0; t < Math.min(" + rows + ", " + dice.between(2, 5) + "); t++",
                loop("@Parallel int i = t + 1; i < " + rows + "; i++",
                        loop(inner + "; j < " + columns + "; j++", update)));
    }

    /** What one step of the depth adds to the element i, j. */
    private Node term() {
        Tensor left = sketch.input(type, rows, depth);
        Node right = switch (dice.below(8)) {
            case 0 -> sketch.input(type, depth).load("k");
            case 1 -> sketch.input(type, columns, depth).load("j", "k");
            case 2 -> sketch.vector(type, columns.usual() + depth.usual(), sketch.inputRole()).load("j + k");
            default -> columns == rows && dice.percent(40) ? left.load("j", "k")
                    : sketch.input(type, depth, columns).load("k", "j");
        };
        return dice.percent(70) ? Node.operator(type, "$ * $", left.load("i", "k"), right)
                : sketch.formula(type, left.load("i", "k"), right);
    }

    /** Runs the body for elements i, j, none of them twice. */
    private Node band(Node... body) {
        if (dice.percent(75)) {
            return overRows(overColumns(dice.percent(55), body));
        }
        String column = dice.percent(70) ? "t % " + columns : "t - i * " + columns;
        return loop("@Parallel int t = 0; t < " + rows + " * " + columns + "; t++",
                Node.statement("int i = t / " + columns + ";\nint j = " + column + ";"),
                guarded("j", List.of("i"), body));
    }

    private Node overRows(Node... body) {
        return loop("@Parallel " + header("i", rows, List.of()), guarded("i", List.of(), body));
    }

    private Node overColumns(boolean isAnnotated, Node... body) {
        return loop((isAnnotated ? "@Parallel " : "") + header("j", columns, List.of("i")),
                guarded("j", List.of("i"), body));
    }

    private Node overDepth(List<String> outer, Node... body) {
        return loop(header("k", depth, outer), guarded("k", outer, body));
    }

    /** The counter stays within the size, and its bounds may depend on an outer one. */
    private String header(String name, Size size, List<String> outer) {
        String first = dice.percent(90) ? "0" : Integer.toString(dice.between(1, 3));
        String end = size.text();
        if (!outer.isEmpty() && dice.percent(25)) {
            String edge = dice.pick(outer) + dice.pick("", "", " + 1");
            boolean fits = size == rows && !edge.startsWith("j") || size == columns && size == rows;
            if (dice.percent(40)) {
                first = edge;
            } else {
                end = fits ? edge : "Math.min(" + edge + ", " + size + ")";
            }
        }
        int step = dice.percent(88) ? 1 : dice.between(2, 3);
        return switch (dice.below(10)) {
            case 0 -> "int %s = %s - 1; %1$s >= %s; %1$s -= %d".formatted(name, end, first, step);
            case 1 -> "int %s = %s; %1$s <= %s - 1; %1$s += %d".formatted(name, first, end, step);
            default -> "int %s = %s; %1$s < %s; %1$s += %d".formatted(name, first, end, step);
        };
    }

    private Node guarded(String name, List<String> outer, Node... body) {
        Node all = Node.block(List.of(body));
        if (dice.percent(85)) {
            return all;
        }
        String other = outer.isEmpty() || dice.percent(20) ? sketch.fixed(dice.between(0, 20)).text()
                : dice.pick(outer);
        String condition = name + dice.pick(" != ", " <= ", " < ", " > ", " >= ", " % 3 != 1 && 2 < ") + other;
        return dice.percent(75) ? when(condition, all)
                : Node.block(List.of(when("!(" + condition + ")", Node.statement("continue;")), all));
    }

    private Node addTo(Tensor target, Node value, String... at) {
        return target.store(Node.operator(type, "$ + $", target.load(at), value), at);
    }

    private static Node add(String variable, Node value) {
        return Node.statement(variable + " += #;", value);
    }

    private static Node when(String condition, Node statement) {
        return Node.statement("if (" + condition + ") {\n#}", Node.block(List.of(statement)));
    }

    private static Node nothing() {
        return Node.block(List.of());
    }

    private Node variable(String name) {
        return Node.primary(type, name);
    }

    private Node zero() {
        return Node.literal(type, "(" + type.spelling + ") 0");
    }
}

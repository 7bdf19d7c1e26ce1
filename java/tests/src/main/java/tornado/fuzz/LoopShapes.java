package tornado.fuzz;

import static tornado.fuzz.Sketch.counted;
import static tornado.fuzz.Sketch.declare;
import static tornado.fuzz.Sketch.loop;
import static tornado.fuzz.Sketch.parallel;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;

import tornado.fuzz.Scenario.Role;
import tornado.fuzz.Sketch.Size;
import tornado.fuzz.Sketch.Tensor;
import tornado.fuzz.Sketch.Vector;

/** A task in one of the shapes that optimisations look for. Consecutive seeds take the shapes in turn. */
final class LoopShapes {
    static final List<Integer> LENGTHS = List.of(1, 3, 8, 31, 33, 65, 257, 1023, 1024, 1025, 1026, 1027, 2050, 4096,
            4099, 20_001, 70_002);
    static final List<Type> ELEMENTS = List.of(Type.BYTE, Type.SHORT, Type.CHAR, Type.INT, Type.LONG, Type.FLOAT,
            Type.DOUBLE);
    static final List<Type> ARITHMETIC = List.of(Type.INT, Type.FLOAT, Type.FLOAT, Type.DOUBLE);

    private final Sketch sketch;
    private final Dice dice;
    private final Type type;

    private LoopShapes(long seed) {
        sketch = new Sketch(seed);
        dice = sketch.dice;
        type = dice.pick(ARITHMETIC);
    }

    static Program generate(long seed) {
        LoopShapes shapes = new LoopShapes(seed);
        List<Supplier<Node>> all = List.of(new AffineNest(shapes.sketch, shapes.type)::generate, shapes::elementwise,
                shapes::transposition, shapes::stencil, shapes::rows, shapes::bodies, shapes::contraction,
                shapes::segments, shapes::reduction);
        shapes.sketch.addTask(all.get((int) (seed % all.size())).get());
        return shapes.sketch.finish(Suite.LOOPS, seed);
    }

    private Node elementwise() {
        Size count = sketch.count(dice.pick(LENGTHS));
        Tensor out = sketch.output(anyElement(), count);
        List<Node> operands = new ArrayList<>();
        for (int i = dice.between(1, 3); i > 0; i--) {
            operands.add(sketch.input(anyElement(), count).load(dice.percent(90) ? "i" : count + " - 1 - i"));
        }
        if (dice.percent(30)) {
            operands.add(new Tensor(sketch.alias(out.vector()), out.layout()).load("i"));
        }
        if (dice.percent(20)) {
            operands.add(Node.primary(Type.INT, "i"));
        }
        Node store = out.store(sketch.formula(type, operands), "i");
        Node body = dice.percent(85) ? store : when(Node.operator(Type.BOOLEAN, "$ > 0", operands.getFirst()), store);
        int start = dice.percent(80) ? 0 : dice.between(1, 5);
        return loop("@Parallel int i = " + start + "; i < " + count + "; i++", body);
    }

    private Type anyElement() {
        return dice.percent(75) ? type : dice.pick(ELEMENTS);
    }

    private Node transposition() {
        if (dice.percent(25)) {
            Size[] sizes = {extent(20), extent(40), extent(70)};
            Node value = sketch.formula(type, sketch.input(type, sizes).load("h", "i", "j"));
            return parallel("h", sizes[0], eitherOrder(sizes[1], sizes[2],
                    sketch.output(type, sizes).store(value, "h", "i", "j")));
        }
        Size rows = extent(260);
        Size columns = extent(260);
        List<Node> operands = new ArrayList<>(List.of(sketch.input(anyElement(), columns, rows).load("j", "i")));
        if (dice.percent(35)) {
            operands.add(dice.percent(50) ? sketch.input(type, rows, columns).load("i", "j")
                    : sketch.input(type, rows).load("i"));
        }
        return eitherOrder(rows, columns,
                sketch.output(type, rows, columns).store(sketch.formula(type, operands), "i", "j"));
    }

    /** Up to {@code most}, and often a multiple of a tile, or one beside that. */
    private Size extent(int most) {
        return extent(1, most);
    }

    private Size extent(int least, int most) {
        int any = dice.between(least, most);
        if (any > 32 && dice.percent(sketch.isTidy ? 90 : 40)) {
            return sketch.count(any / 32 * 32 + (sketch.isTidy ? 0 : dice.between(-1, 1)));
        }
        return sketch.count(sketch.isTidy ? (any + 3) / 4 * 4 : any);
    }

    private Node eitherOrder(Size rows, Size columns, Node... body) {
        return dice.percent(65) ? parallel("i", rows, parallel("j", columns, body))
                : parallel("j", columns, parallel("i", rows, body));
    }

    private Node stencil() {
        Size rows = extent(100);
        Size columns = extent(160);
        Tensor in = sketch.input(type, rows, columns);
        Tensor out = sketch.output(type, rows, columns);
        if (dice.percent(45)) {
            return eitherOrder(rows, columns, declare(type, "sum", zero()), window(in, rows, columns),
                    out.store(variable("sum"), "i", "j"));
        }
        Node store = out.store(sketch.formula(type, in.load("i - 1", "j"), in.load("i", "j - 1"), in.load("i", "j"),
                in.load("i", "j + 1"), in.load("i + 1", "j")), "i", "j");
        String lastRow = rows + (sketch.takesRisk() ? "" : " - 1");
        String first = sketch.takesRisk() ? "0" : "1";
        if (dice.percent(40)) {
            return loop("@Parallel int i = " + first + "; i < " + lastRow + "; i++",
                    loop("@Parallel int j = 1; j < " + columns + " - 1; j++", store));
        }
        String inside = "i >= " + first + " && i < " + lastRow + " && j > 0 && j < " + columns + " - 1";
        return eitherOrder(rows, columns, Node.statement("if (" + inside + ") {\n#} else {\n#}",
                Node.block(List.of(store)), Node.block(List.of(out.store(in.load("i", "j"), "i", "j")))));
    }

    /** A convolution, which skips what lies outside or takes the nearest element. */
    private Node window(Tensor in, Size rows, Size columns) {
        Size width = sketch.fixed(dice.between(1, 5));
        Node weight = sketch.input(type, width, width).load("u", "v");
        String beyond = rows + (sketch.takesRisk() ? " + 1" : "");
        Node update = dice.percent(50)
                ? when(Node.primary(Type.INDEX, "y >= 0 && y < " + beyond + " && x >= 0 && x < " + columns),
                        Node.statement("sum += $ * $;", in.load("y", "x"), weight))
                : Node.statement("sum += $ * $;", weight, in.load("Math.min(Math.max(y, 0), " + beyond + " - 1)",
                        "Math.max(Math.min(x, " + columns + " - 1), 0)"));
        return counted("u", width, counted("v", width,
                Node.statement("int y = i + u - %s / 2;\nint x = j + v - %1$s / 2;".formatted(width)), update));
    }

    private Node rows() {
        Size rows = extent(dice.percent(15) ? 1100 : 140);
        Size columns = extent(dice.percent(15) ? 1100 : dice.percent(50) ? 140 : 300);
        Tensor matrix = sketch.input(anyElement(), rows, columns);
        Node element = matrix.load("i", "j");
        List<Node> body = new ArrayList<>();
        List<Node> totals = new ArrayList<>();
        for (int pass = dice.percent(50) ? 1 : dice.between(2, 3); pass > 0; pass--) {
            String name = "total" + pass;
            List<Node> operands = new ArrayList<>(totals);
            operands.add(element);
            if (dice.percent(50)) {
                operands.add(sketch.input(type, columns).load("j"));
            }
            body.add(declare(type, name, dice.percent(75) ? zero() : cast(matrix.load("i", "0"))));
            body.add(rowLoop(columns, Node.statement(dice.percent(70) ? name + " += #;"
                    : name + " = Math.max(" + name + ", #);", sketch.formula(type, operands))));
            totals.add(variable(name));
        }
        if (dice.percent(50)) {
            body.add(sketch.output(type, rows).store(sketch.formula(type, totals), "i"));
            return parallel("i", rows, Node.block(body));
        }
        Tensor out = sketch.output(anyElement(), rows, columns);
        Node value = sketch.formula(type, element, totals.getFirst());
        if (dice.percent(20)) {
            // A running sum, sometimes in place.
            body.add(counted("j", columns,
                    Node.statement("total1 += #;", dice.percent(50) ? cast(out.load("i", "j")) : value),
                    out.store(variable("total1"), "i", "j")));
            return parallel("i", rows, Node.block(body));
        }
        if (dice.percent(50)) {
            body.add(declare(type, "sum", zero()));
            body.add(counted("j", columns, declare(type, "e", value), out.store(variable("e"), "i", "j"),
                    Node.statement("sum += e;")));
            value = sketch.formula(type, out.load("i", "j"), variable("sum"));
        }
        body.add(counted("j", columns, out.store(value, "i", "j")));
        return parallel("i", rows, Node.block(body));
    }

    /** Some rows end early: on the diagonal, or where an array says. */
    private Node rowLoop(Size columns, Node update) {
        return switch (dice.below(12)) {
            case 0 -> counted("j", "Math.min(i, " + columns + ")", update);
            case 1 -> counted("j", "Math.min(" + sketch.vector(Type.INT, 8, sketch.inputRole()).load("i & 7").text()
                    + ", " + columns + ")", update);
            case 2 -> loop("int j = 1; j < " + columns + "; j += " + dice.between(1, 2), update);
            default -> counted("j", columns, update);
        };
    }

    private Node bodies() {
        Size count = extent(dice.percent(20) ? 1100 : 300);
        Size others = dice.percent(75) ? count : sketch.count(dice.between(1, count.usual()));
        int fields = dice.between(1, 4);
        Vector bodies = sketch.vector(type, count.usual() * fields, sketch.inputRole());
        Vector forces = sketch.vector(type, count.usual() * fields, sketch.outputRole());
        List<Node> before = new ArrayList<>();
        List<Node> pair = new ArrayList<>();
        List<Node> distances = new ArrayList<>();
        List<Node> after = new ArrayList<>();
        for (int f = 0; f < fields; f++) {
            String own = fields + " * i + " + f;
            before.add(declare(type, "force" + f, zero()));
            pair.add(declare(type, "d" + f,
                    Node.operator(type, "$ - $", bodies.load(fields + " * j + " + f), bodies.load(own))));
            distances.add(variable("d" + f));
            after.add(forces.store(own, dice.percent(70) ? variable("force" + f)
                    : sketch.formula(type, forces.load(own), variable("force" + f))));
        }
        pair.add(declare(type, "strength", sketch.formula(type, distances)));
        for (int f = 0; f < fields; f++) {
            pair.add(Node.statement("force" + f + " += d" + f + " * strength;"));
        }
        Node interaction = dice.percent(70) ? Node.block(pair)
                : when(Node.primary(Type.INDEX, dice.pick("j != i", "j < i")), Node.block(pair));
        Node all = Node.block(List.of(Node.block(before), counted("j", others, interaction), Node.block(after)));
        return parallel("i", count, dice.percent(90) ? all : when(Node.primary(Type.INDEX, "i % 5 != 1"), all));
    }

    private Node contraction() {
        // Only products of some size are tiled.
        boolean isBatched = dice.percent(15);
        int least = dice.percent(20) ? 1 : isBatched ? 64 : 128;
        Size rows = extent(least, least + 80);
        Size columns = dice.percent(25) ? rows : extent(least, least + 80);
        Size depth = columns == rows && dice.percent(25) ? rows
                : extent(Math.min(least, 16), dice.percent(10) ? 270 : 70);
        if (isBatched) {
            Size batches = extent(2, 4);
            return parallel("h", batches, product(rows, columns, depth,
                    sketch.input(type, batches, rows, depth).load("h", "i", "k"),
                    sketch.input(type, batches, depth, columns).load("h", "k", "j"),
                    sketch.output(type, batches, rows, columns), "h", "i", "j"));
        }
        Tensor left = sketch.input(anyElement(), rows, depth);
        Node right = columns == rows && dice.percent(30) ? left.load("j", "k")
                : sketch.input(anyElement(), depth, columns).load("k", "j");
        return product(rows, columns, depth, left.load("i", "k"), right, sketch.output(type, rows, columns), "i", "j");
    }

    private Node product(Size rows, Size columns, Size depth, Node left, Node right, Tensor out, String... at) {
        Node term = dice.percent(75) ? Node.operator(type, "$ * $", cast(left), cast(right))
                : sketch.formula(type, left, right);
        if (dice.percent(12)) {
            return eitherOrder(rows, columns,
                    counted("k", depth, out.store(Node.operator(type, "$ + $", out.load(at), term), at)));
        }
        Node start = dice.percent(65) ? zero() : dice.percent(50) ? out.load(at) : sketch.input(type, rows).load("i");
        Node end = switch (dice.below(6)) {
            case 0 -> sketch.formula(type, variable("sum"), out.load(at));
            case 1 -> sketch.formula(type, variable("sum"), sketch.input(type, columns).load("j"));
            default -> variable("sum");
        };
        Node update = Node.statement(dice.percent(85) ? "sum += #;" : "sum = Math.min(sum, #);", term);
        Node store = out.store(end, at);
        return eitherOrder(rows, columns, declare(type, "sum", start),
                dice.percent(85) ? counted("k", depth, update) : loop("int k = 1; k < " + depth + "; k++", update),
                dice.percent(90) ? store : when(Node.primary(Type.INDEX, "j <= i"), store));
    }

    /** A sparse matrix by rows. Two earlier tasks make its starts and its columns out of random numbers. */
    private Node segments() {
        Size rows = extent(dice.percent(30) ? 1100 : 300);
        int spacing = 1 << dice.between(0, 6);
        int entries = (rows.usual() + 1) * spacing;
        int width = dice.between(1, 500);
        Vector starts = sketch.vector(Type.INT, rows.usual() + 1, Role.UNNAMED);
        Vector columns = sketch.vector(Type.INT, entries, Role.UNNAMED);
        Vector noise = sketch.vector(Type.INT, entries, sketch.inputRole());
        Size jitter = sketch.scalar(spacing - 1, spacing - 1, (sketch.takesRisk() ? 4 : 1) * spacing - 1);
        Size bound = sketch.scalar(width, width, sketch.takesRisk() ? width + 1 : width);
        sketch.addTask(parallel("i", starts.length(),
                starts.store("i", Node.operator(Type.INT, "i * " + spacing + " + ($ & " + jitter + ")",
                        noise.load("i")))));
        sketch.addTask(parallel("k", entries,
                columns.store("k", Node.primary(Type.INT, "Math.floorMod(k + #, " + bound + ")", noise.load("k")))));

        Node value = sketch.vector(anyElement(), entries, sketch.inputRole()).load("k");
        Node gathered = sketch.vector(type, width, sketch.inputRole()).load(columns.load("k").text());
        String end = starts.load("i + 1").text();
        boolean readsEndOnce = dice.percent(50);
        return parallel("i", rows, declare(type, "sum", zero()),
                readsEndOnce ? Node.statement("int end = " + end + ";") : Node.block(List.of()),
                loop("int k = " + starts.load("i").text() + "; k < " + (readsEndOnce ? "end" : end) + "; k++",
                        Node.statement("sum += #;", sketch.formula(type, value, gathered))),
                sketch.output(type, rows).store(sketch.formula(type, variable("sum")), "i"));
    }

    /** Only those operators whose result does not depend on the order. */
    private Node reduction() {
        if (dice.percent(60)) {
            return reductionOverNest();
        }
        Size count = sketch.count(dice.pick(LENGTHS));
        Vector result = sketch.vector(type, dice.between(1, 2), sketch.outputRole());
        Vector total = new Vector("total", type, result.offHeap(), result.role());
        Node element = sketch.input(anyElement(), count).load("i");
        Node term = dice.percent(50) ? sketch.formula(type, element)
                : sketch.formula(type, element, sketch.input(type, count).load("i"));
        String fold = type == Type.INT && dice.percent(70) ? "T + $" : dice.pick("Math.max(T, #)", "Math.min(#, T)");
        Node update = total.store("0", Node.operator(type, fold.replace("T", total.load("0").text()), term));
        Node body = dice.percent(80) ? update : when(Node.operator(Type.BOOLEAN, "$ > 0", element), update);
        sketch.addMethod("reduce(@Reduce " + Sketch.declared(total) + " total)",
                Node.block(List.of(Node.primary(Type.INDEX, total.store("0", zero()).print()),
                        parallel("i", count, body))));
        return Node.statement("reduce(" + result.name() + ");");
    }

    /** Into one element, by a key from the data, by row or by column, and now and then also beside the inner loop. */
    private Node reductionOverNest() {
        Size rows = extent(dice.pick(List.of(4, 60, 900)));
        Size columns = extent(Math.min(dice.pick(List.of(5, 70, 9000)), 40_000 / rows.usual()));
        int bins = dice.pick(List.of(1, 7, 200));
        Vector result = sketch.vector(type, sketch.takesRisk() ? bins : bins + 1, sketch.outputRole());
        Vector total = new Vector("total", type, result.offHeap(), result.role());
        String ofRow = sketch.input(Type.INT, rows).load("i").text();
        String ofElement = sketch.input(Type.INT, rows, columns).load("i", "j").text();
        String fold = type == Type.INT ? dice.pick("T + $", "T - $", "T ^ $", "T | $", "Math.max(T, #)")
                : dice.pick("Math.max(T, #)", "Math.min(#, T)");
        BiFunction<String, Node, Node> update = (key, term) -> {
            String index = "Math.floorMod(" + key + ", " + (bins + 1) + ")";
            return total.store(index, Node.operator(type, fold.replace("T", total.load(index).text()), term));
        };
        Node element = sketch.input(anyElement(), rows, columns).load("i", "j");
        Node inner = update.apply(dice.pick("0", "i", "j", ofRow, ofElement), sketch.formula(type, element));
        Node body = dice.percent(80) ? inner : when(Node.operator(Type.BOOLEAN, "$ > 0", element), inner);
        Object end = dice.percent(80) ? columns : "Math.min(i, " + columns + ")";
        List<Node> row = new ArrayList<>();
        row.add(dice.percent(50) ? parallel("j", end, body) : counted("j", end, body));
        if (dice.percent(40)) {
            Node term = sketch.formula(type, sketch.input(type, rows).load("i"));
            row.add(dice.between(0, 1), update.apply(dice.pick("0", ofRow), term));
        }
        sketch.addMethod("reduce(" + Sketch.declared(total) + " total)",
                Node.block(List.of(parallel("i", rows, row.toArray(Node[]::new)))));
        return Node.statement("reduce(" + result.name() + ");");
    }

    private static Node when(Node condition, Node statement) {
        return Node.statement("if (#) {\n#}", condition, Node.block(List.of(statement)));
    }

    private Node cast(Node value) {
        return value.type() == type ? value : Node.operator(type, "(" + type.spelling + ") $", value);
    }

    private Node variable(String name) {
        return Node.primary(type, name);
    }

    private Node zero() {
        return Node.literal(type, "(" + type.spelling + ") 0");
    }
}

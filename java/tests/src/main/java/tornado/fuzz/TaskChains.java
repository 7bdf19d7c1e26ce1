package tornado.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import tornado.fuzz.Scenario.Role;
import tornado.fuzz.Sketch.Layout;
import tornado.fuzz.Sketch.Size;
import tornado.fuzz.Sketch.Tensor;

/** Tasks that hand arrays on to each other. Most can be fused, and the rest only just cannot. */
final class TaskChains {
    private final Sketch sketch;
    private final Dice dice;
    private final Type type;
    private final Size[] sizes;
    /** How many neighbouring elements an iteration owns, as in an array of vectors. */
    private final int lanes;
    private final Layout layout;
    private final List<Tensor> arrays = new ArrayList<>();

    private TaskChains(long seed) {
        sketch = new Sketch(seed);
        dice = sketch.dice;
        type = dice.pick(LoopShapes.ARITHMETIC);
        sizes = dice.percent(70) ? new Size[] {sketch.count(dice.pick(LoopShapes.LENGTHS.subList(0, 15)))}
                : IntStream.range(0, dice.between(2, 3)).mapToObj(i -> sketch.count(dice.between(1, 20)))
                        .toArray(Size[]::new);
        lanes = dice.percent(85) ? 1 : dice.between(2, 3);
        layout = sketch.layout(sizes);
    }

    static Program generate(long seed) {
        TaskChains chains = new TaskChains(seed);
        chains.addArray(chains.sketch.inputRole());
        for (int left = chains.dice.between(2, 5); left > 0; left--) {
            chains.addTask(left == 1);
            if (left > 1 && chains.dice.percent(6)) {
                chains.sketch.nextGraph();
            }
        }
        return chains.sketch.finish(Suite.GRAPHS, seed);
    }

    private Tensor addArray(Role role) {
        Type element = dice.percent(80) ? type : dice.pick(LoopShapes.ELEMENTS);
        arrays.add(new Tensor(sketch.vector(element, layout.length() * lanes, role), layout));
        return arrays.getLast();
    }

    private void addTask(boolean isLast) {
        List<Tensor> sources = new ArrayList<>(List.of(arrays.getLast()));
        while (sources.size() < 3 && dice.percent(40)) {
            sources.add(dice.percent(50) ? dice.pick(arrays) : addArray(sketch.inputRole()));
        }
        Tensor target = chooseTarget(isLast);
        Node body = Node.block(IntStream.range(0, lanes).mapToObj(lane -> update(target, sources, lane)).toList());
        // Another count, or another order of the loops.
        List<Integer> order = IntStream.range(0, sizes.length).boxed().toList();
        for (int dimension : dice.percent(5) ? order : order.reversed()) {
            String end = sizes[dimension] + (dice.percent(94) ? "" : " - " + sketch.scalar(dice.below(2), 1, 0));
            body = Sketch.parallel("i" + dimension, end, body);
        }
        sketch.addTask(body);
        arrays.remove(target);
        arrays.add(target);
    }

    private Tensor chooseTarget(boolean isLast) {
        List<Tensor> writable = arrays.stream().filter(array -> array.vector().role() != Role.STREAMED).toList();
        if (!writable.isEmpty() && dice.percent(20)) {
            return dice.pick(writable);
        }
        return addArray(isLast || dice.percent(20) ? sketch.outputRole()
                : dice.pick(List.of(Role.UNNAMED, Role.UNNAMED, Role.UNNAMED, Role.RESIDENT, Role.ROUND_TRIP)));
    }

    private Node update(Tensor target, List<Tensor> sources, int lane) {
        List<Node> operands = sources.stream().map(source -> load(source, source != target, lane)).toList();
        String own = index(counters(), lane);
        Node store = target.vector().store(own, sketch.formula(type, operands));
        Node test = Node.operator(Type.BOOLEAN, "$ > 0", dice.pick(operands));
        return switch (dice.below(24)) {
            case 0, 1 -> Node.statement("if (#) {\n#}", test, Node.block(List.of(store)));
            case 2, 3, 4 -> Node.statement("if (#) {\n#} else {\n#}", test, Node.block(List.of(store)),
                    Node.block(List.of(target.vector().store(own, sketch.formula(type, operands.getLast())))));
            case 5 -> Node.block(List.of(Node.statement("if (#) {\ncontinue;\n}", test), store));
            case 6 -> Sketch.counted("k", sketch.fixed(2), store);
            default -> store;
        };
    }

    /** Only an array that this task does not write may be read in another iteration's place. */
    private Node load(Tensor source, boolean mayStray, int lane) {
        String[] at = counters();
        if (mayStray && dice.percent(8)) {
            int dimension = dice.below(at.length);
            at[dimension] = dice.pick("0", "N - 1 - I", "Math.max(I - 1, 0)", "I / 2", "I * S",
                    sketch.takesRisk() ? "I + 1" : "Math.min(I + 1, N - 1)").replace("N", sizes[dimension].text())
                    .replace("I", at[dimension]).replace("S", sketch.scalar(1, 0, 1).text());
        }
        Sketch.Vector vector = dice.percent(10) ? sketch.alias(source.vector()) : source.vector();
        return vector.load(index(at, dice.percent(70) ? lane : dice.below(lanes)));
    }

    private String[] counters() {
        return IntStream.range(0, sizes.length).mapToObj(dimension -> "i" + dimension).toArray(String[]::new);
    }

    private String index(String[] at, int lane) {
        return lanes == 1 ? layout.at(at) : "(" + layout.at(at) + ") * " + lanes + " + " + lane;
    }
}

package tornado.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import tornado.fuzz.Scenario.Role;

/** Writes the class of a {@link Scenario}. A subscript may be out of bounds, as the JVM then says what is right. */
final class Sketch {
    /** A count or pitch. Arrays are made to fit {@code usual}; no execution has more than {@code most}. */
    record Size(String text, int usual, int most) {
        @Override
        public String toString() {
            return text;
        }
    }

    record Vector(String name, Type type, boolean offHeap, Role role) {
        Node load(String index) {
            return Node.primary(type, name + (offHeap ? ".get(" + index + ")" : "[" + index + "]"));
        }

        Node store(String index, Node value) {
            String cast = value.type() == type ? "#" : "(" + type.spelling + ") $";
            return Node.statement(name + (offHeap ? ".set(" + index + ", " + cast + ");"
                    : "[" + index + "] = " + cast + ";"), value);
        }

        String length() {
            return name + (offHeap ? ".getSize()" : ".length");
        }
    }

    /** Gives each tuple of indices within the sizes an element of its own. {@code order} is slowest first. */
    record Layout(List<Integer> order, List<Size> pitches, Size offset, int length) {
        String at(String... indices) {
            String index = indices[order.getFirst()];
            for (int i = 1; i < order.size(); i++) {
                index = "(" + index + ") * " + pitches.get(i) + " + (" + indices[order.get(i)] + ")";
            }
            return (offset == null ? index : index + " + " + offset).replaceAll("(?<!\\w)\\((\\w+)\\)", "$1");
        }
    }

    record Tensor(Vector vector, Layout layout) {
        Node load(String... indices) {
            return vector.load(layout.at(indices));
        }

        Node store(Node value, String... indices) {
            return vector.store(layout.at(indices), value);
        }
    }

    final Dice dice;
    /** Whether sizes, pitches and offsets start as multiples of four, which some optimisations need all to be. */
    final boolean isTidy;
    /** Whether some counts, offsets, lengths and guards are to be just wrong. */
    private final boolean risky;
    private final List<Node> fields = new ArrayList<>();
    private final List<Node> methods = new ArrayList<>();
    private final List<Node> definition = new ArrayList<>();
    private final List<Node> settings = new ArrayList<>();
    private int names;

    Sketch(long seed) {
        dice = new Dice(seed);
        risky = dice.percent(30);
        isTidy = dice.percent(45);
    }

    boolean takesRisk() {
        return risky && dice.percent(20);
    }

    /** A field that has these values in turn, or now and then a literal if they are all the same. */
    Size scalar(int first, int second, int third) {
        int most = Math.max(first, Math.max(second, third));
        if (first == second && second == third && dice.percent(25)) {
            return new Size(first < 0 ? "(" + first + ")" : Integer.toString(first), first, most);
        }
        String name = "n" + names++;
        fields.add(Node.statement("int " + name + ";"));
        settings.add(Node.primary(Type.INDEX, "%s = byRound(round, %d, %d, %d);\n".formatted(name, first, second,
                third)));
        return new Size(name, first, most);
    }

    Size fixed(int value) {
        return scalar(value, value, value);
    }

    /** Later executions may have fewer iterations, none, or one too many. */
    Size count(int usual) {
        int fewer = dice.percent(85) ? dice.between(usual / 2, usual) : dice.between(-1, 1);
        return scalar(usual, dice.percent(30) ? fewer : usual, takesRisk() ? usual + 1 : usual);
    }

    /** Later executions may start lower, which changes the alignment, or one too far either way. */
    Size offset(int usual) {
        int wrong = dice.percent(50) ? usual + 1 : -1;
        return scalar(usual, dice.percent(30) ? usual / 2 : usual, takesRisk() ? wrong : usual);
    }

    Vector vector(Type type, int length, Role role) {
        boolean offHeap = List.of(Type.INT, Type.FLOAT, Type.DOUBLE).contains(type) && dice.percent(60);
        Vector vector = new Vector("a" + names++, type, offHeap, role);
        int actual = dice.percent(15) ? length + dice.between(1, 9) : takesRisk() && dice.percent(40) ? length - 1
                : length;
        String creation = offHeap ? declared(vector) + "(" + actual + ")" : type.spelling + "[" + actual + "]";
        fields.add(Node.statement("final %s %s = array(\"%2$s\", new %s, Role.%s);".formatted(declared(vector),
                vector.name, creation, role)));
        return vector;
    }

    /** Another name for the same array. */
    Vector alias(Vector vector) {
        Vector alias = new Vector("a" + names++, vector.type, vector.offHeap, vector.role);
        fields.add(Node.statement("final " + declared(vector) + " " + alias.name + " = " + vector.name + ";"));
        return alias;
    }

    static String declared(Vector vector) {
        String element = vector.type.spelling;
        return vector.offHeap ? Character.toUpperCase(element.charAt(0)) + element.substring(1) + "Array"
                : element + "[]";
    }

    /** Usually the last index is the fastest, with no padding and no offset. */
    Layout layout(Size... sizes) {
        List<Integer> order = new ArrayList<>();
        boolean shuffled = dice.percent(isTidy ? 15 : 40);
        for (int i = 0; i < sizes.length; i++) {
            order.add(shuffled ? dice.between(0, i) : i, i);
        }
        List<Size> pitches = new ArrayList<>();
        int last = 0;
        for (int dimension : order) {
            Size size = sizes[dimension];
            Size pitch = pitches.isEmpty() || dice.percent(80) ? size : fixed(spaced(size.most + dice.between(0, 4)));
            pitches.add(pitch);
            last = last * pitch.usual + size.usual - 1;
        }
        Size offset = dice.percent(25) ? offset(spaced(dice.between(0, 8))) : null;
        return new Layout(order, pitches, offset, last + 1 + (offset == null ? 0 : offset.usual));
    }

    private int spaced(int least) {
        return isTidy ? (least + 3) / 4 * 4 : least;
    }

    Tensor tensor(Type type, Layout layout, Role role) {
        return new Tensor(vector(type, layout.length, role), layout);
    }

    Role inputRole() {
        return dice.percent(65) ? Role.RESIDENT : Role.STREAMED;
    }

    Role outputRole() {
        return dice.pick(List.of(Role.OUTPUT, Role.OUTPUT, Role.ROUND_TRIP, Role.ON_DEMAND));
    }

    Tensor input(Type type, Size... sizes) {
        return tensor(type, layout(sizes), inputRole());
    }

    Tensor output(Type type, Size... sizes) {
        return tensor(type, layout(sizes), outputRole());
    }

    /** An expression of the type that uses every operand. */
    Node formula(Type type, List<Node> operands) {
        if (operands.size() > 1) {
            int split = dice.between(1, operands.size() - 1);
            Node left = formula(type, operands.subList(0, split));
            Node right = formula(type, operands.subList(split, operands.size()));
            boolean isReal = type == Type.FLOAT || type == Type.DOUBLE;
            return dice.percent(15) ? Node.primary(type, dice.pick("Math.min(#, #)", "Math.max(#, #)"), left, right)
                    : Node.operator(type, dice.pick("$ + $", "$ + $", "$ - $", "$ * $",
                            isReal || takesRisk() ? "$ / $" : "$ ^ $"), left, right);
        }
        Node operand = operands.getFirst();
        Node value = operand.type() == type ? operand : Node.operator(type, "(" + type.spelling + ") $", operand);
        return switch (dice.below(12)) {
            case 0, 1 -> Node.operator(type, "$ * " + fixed(dice.between(-3, 7)), value);
            case 2 -> Node.operator(type, "$ + " + dice.between(1, 9), value);
            case 3 -> Node.primary(type, "Math.abs(#)", value);
            case 4 -> Node.operator(type, "$ > 1 ? $ : -2", value, value);
            default -> value;
        };
    }

    Node formula(Type type, Node... operands) {
        return formula(type, List.of(operands));
    }

    static Node parallel(String index, Object end, Node... body) {
        return loop("@Parallel int " + index + " = 0; " + index + " < " + end + "; " + index + "++", body);
    }

    static Node counted(String index, Object end, Node... body) {
        return loop("int " + index + " = 0; " + index + " < " + end + "; " + index + "++", body);
    }

    static Node loop(String header, Node... body) {
        return Node.statement("for (" + header + ") {\n#}", Node.block(List.of(body)));
    }

    static Node declare(Type type, String name, Node value) {
        return Node.statement(type.spelling + " " + name + " = #;", value);
    }

    void addMethod(String signature, Node body) {
        methods.add(Node.statement("\nvoid " + signature + " {\n#}", Node.block(List.of(body))));
    }

    void addTask(Node body) {
        String name = "task" + methods.size();
        addMethod(name + "()", body);
        definition.add(Node.statement("task(this::" + name + ");"));
    }

    void nextGraph() {
        definition.add(Node.statement("nextGraph();"));
    }

    Program finish(Suite suite, long seed) {
        Node overrides = Node.statement("public void enter(int round) {\n#}\n\npublic void define() {\n#}",
                Node.block(settings), Node.block(definition));
        return new Program(suite, seed, Node.block(Stream.of(fields, methods, List.of(Node.primary(Type.INDEX, "\n"),
                overrides)).flatMap(List::stream).toList()), false, false);
    }
}

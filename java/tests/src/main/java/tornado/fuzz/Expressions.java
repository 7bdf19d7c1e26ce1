package tornado.fuzz;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Random expressions of exactly the type asked for. All of them have one right answer, to the bit. */
final class Expressions {
    private static final List<Type> ARITHMETIC = List.of(Type.INT, Type.INT, Type.INT, Type.LONG, Type.FLOAT,
            Type.DOUBLE);
    private static final List<Type> NUMERIC = Stream.of(Type.values()).filter(Type::isNumeric).toList();

    private final Dice dice;
    private final boolean mayFault;

    Expressions(Dice dice, boolean mayFault) {
        this.dice = dice;
        this.mayFault = mayFault;
    }

    Node of(Type type, Scope scope, int depth) {
        if (depth <= 0 || dice.percent(12)) {
            return leaf(type, scope);
        }
        int inner = depth - 1;
        List<Scope.Helper> helpers = scope.helpers.stream().filter(helper -> helper.result() == type).toList();
        if (!helpers.isEmpty() && dice.percent(15)) {
            return call(dice.pick(helpers), scope);
        }
        if (dice.percent(type.isNumeric() || type == Type.BOOLEAN ? 9 : 45)) {
            return Node.operator(type, "$ ? $ : $", condition(scope, inner), of(type, scope, inner),
                    of(type, scope, inner));
        }
        return switch (type) {
            case BOOLEAN -> condition(scope, inner);
            case BYTE, SHORT, CHAR -> dice.percent(30) ? load(type, scope, inner) : cast(type, scope, inner);
            case INT, LONG, FLOAT, DOUBLE -> number(type, scope, inner);
            default -> object(type, scope, inner);
        };
    }

    /** A test that usually depends on data. */
    Node condition(Scope scope, int depth) {
        int choice = dice.below(100);
        if (depth > 0 && choice < 35) {
            return Node.operator(Type.BOOLEAN, "$ " + dice.pick("&&", "&&", "||", "||", "^", "&", "|", "==") + " $",
                    condition(scope, depth - 1), condition(scope, depth - 1));
        } else if (depth > 0 && choice < 42) {
            return Node.operator(Type.BOOLEAN, "!$", condition(scope, depth));
        } else if (choice < 55) {
            return Node.operator(Type.BOOLEAN, "($ & " + dice.between(1, 7) + ") " + dice.pick("==", "!=") + " 0",
                    value(Type.INT, scope, depth));
        } else if (choice < 65 && !scope.readable(Type.BOOLEAN).isEmpty()) {
            return variable(dice.pick(scope.readable(Type.BOOLEAN)));
        } else if (choice < 70 && scope.readable(Type.CELL).size() > 1) {
            return Node.operator(Type.BOOLEAN, "$ == $", readOnly(Type.CELL, scope), readOnly(Type.CELL, scope));
        } else if (choice < 75 && !scope.readable(Type.SHAPE).isEmpty()) {
            return Node.operator(Type.BOOLEAN, "(Object) $ instanceof Box", readOnly(Type.SHAPE, scope));
        }
        Type type = dice.pick(ARITHMETIC);
        Node left = value(type, scope, depth);
        return Node.operator(Type.BOOLEAN, "$ " + dice.pick("<", "<=", ">", ">=", "<", ">", "==", "!=") + " $", left,
                besides(left, type, scope, depth));
    }

    /** A second operand. It is seldom the same as the first, which would mostly test constant folding. */
    private Node besides(Node first, Type type, Scope scope, int depth) {
        Node second = of(type, scope, depth);
        return second.equals(first) && dice.percent(85) ? besides(first, type, scope, depth) : second;
    }

    /** An expression that is not just a literal, if the scope offers anything else. */
    Node value(Type type, Scope scope, int depth) {
        if (depth > 0 && dice.percent(60)) {
            return of(type, scope, depth);
        }
        List<Scope.Variable> variables = scope.readable(type);
        return variables.isEmpty() || dice.percent(20) ? load(type, scope, 0) : variable(recent(variables));
    }

    /** An index that is linear in loop counters, as compilers like them, or else made from {@code any}. */
    Node index(Buffer buffer, Scope scope, Node any) {
        Scope.Access access = scope.buffers.get(buffer);
        if (access.slot() != null && access.width() == 1) {
            return Node.primary(Type.INDEX, access.slot());
        } else if (access.slot() != null) {
            String first = "2 * " + access.slot();
            return dice.percent(50) ? Node.primary(Type.INDEX, first + dice.pick("", " + 1"))
                    : Node.primary(Type.INDEX, first + " + ($ & 1)", any);
        }
        boolean risky = takesRisk();
        if (scope.counters.isEmpty() || dice.percent(45)) {
            return Node.primary(Type.INDEX, risky ? "$ % " + (Buffer.LENGTH + 9) : "$ & " + (Buffer.LENGTH - 1), any);
        }
        String form = risky ? dice.pick("I - 1", "I + 190", "n * I", "J - I", "I * 0x40000000")
                : dice.pick("I", "I", "I + 1", "I + n", "I + J", "2 * I + 1", "200 - I", "I / 2", "Math.max(I - 2, 0)");
        return Node.primary(Type.INDEX, form.replace("I", dice.percent(60) ? scope.counters.getLast()
                : dice.pick(scope.counters)).replace("J", dice.pick(scope.counters)));
    }

    /** The text of an index into a private array, with one hole for an int. */
    String privateIndex() {
        return takesRisk() ? "$ & 7" : "$ & 3";
    }

    boolean takesRisk() {
        return mayFault && dice.percent(15);
    }

    Node call(Scope.Helper helper, Scope scope) {
        String holes = String.join(", ", Collections.nCopies(helper.parameters().size(), "#"));
        return Node.primary(helper.result(), helper.name() + "(" + holes + ")",
                helper.parameters().stream().map(type -> leaf(type, scope)).toArray(Node[]::new));
    }

    /** A long that depends on every bit of a variable, but not on which NaN it holds. */
    static Node bitsOf(Scope.Variable variable) {
        String text = switch (variable.type()) {
            case BOOLEAN -> "% ? 1L : 0L";
            case FLOAT -> "(long) Float.floatToIntBits(%)";
            case DOUBLE -> "Double.doubleToLongBits(%)";
            case PAIR -> "%.whole() + Double.doubleToLongBits(%.real())";
            case SHAPE -> "%.size(3)";
            case CELL -> "%.count * 5L + Float.floatToIntBits(%.weight)";
            case ARRAY -> "%[0] + 3L * %[1] + 5L * %[2] + 7L * %[3]";
            default -> "(long) %";
        };
        return Node.operator(Type.LONG, text.replace("%", variable.name()));
    }

    private Node leaf(Type type, Scope scope) {
        // A reference that could be written through must not lead out of the iteration.
        List<Scope.Variable> variables = type.isMutable() ? scope.writable(type) : scope.readable(type);
        if (!variables.isEmpty() && dice.percent(72)) {
            return variable(recent(variables));
        } else if (type == Type.BOOLEAN) {
            return dice.percent(90) ? condition(scope, 0) : Node.literal(type, dice.pick("true", "false"));
        } else if (!type.isNumeric()) {
            return object(type, scope, 0);
        }
        return dice.percent(variables.isEmpty() ? 50 : 15) ? load(type, scope, 0) : literal(type);
    }

    private Node literal(Type type) {
        return Node.literal(type, switch (type) {
            case BYTE -> "(byte) " + (byte) dice.anInt();
            case SHORT -> "(short) " + (short) dice.anInt();
            case CHAR -> "(char) " + (int) (char) dice.anInt();
            case INT -> Integer.toString(dice.anInt());
            case LONG -> dice.aLong() + "L";
            case FLOAT -> spell(dice.aFloat() + "f", "Float");
            default -> spell(dice.aDouble() + "d", "Double");
        });
    }

    private static String spell(String number, String box) {
        return number.replaceAll("NaN.", box + ".NaN").replaceAll("Infinity.", box + ".POSITIVE_INFINITY");
    }

    private Node number(Type type, Scope scope, int depth) {
        int choice = dice.below(100);
        if (choice < 48) {
            return binary(type, scope, depth);
        } else if (choice < 53) {
            boolean integral = type == Type.INT || type == Type.LONG;
            return Node.operator(type, integral ? dice.pick("-$", "~$") : "-$", value(type, scope, depth));
        } else if (choice < 66) {
            return cast(type, scope, depth);
        } else if (choice < 77) {
            return function(type, scope, depth);
        } else if (choice < 82 && !scope.writable(type).isEmpty()) {
            String name = dice.pick(scope.writable(type)).name();
            return dice.percent(60) ? Node.operator(type, dice.pick(name + "++", "--" + name))
                    : Node.operator(type, name + dice.pick(" = #", " += #"), of(type, scope, depth));
        } else if (choice < 84) {
            return Node.operator(type, "switch ($ & 3) { case 0 -> #; case 1, 3 -> #; default -> #; }",
                    value(Type.INT, scope, 0), of(type, scope, depth), leaf(type, scope), leaf(type, scope));
        }
        return member(type, scope, depth);
    }

    private Node binary(Type type, Scope scope, int depth) {
        Node left = value(type, scope, depth);
        // Sometimes a narrower operand, which javac widens.
        Type other = dice.percent(20) ? NUMERIC.get(dice.below(NUMERIC.indexOf(type) + 1)) : type;
        Node right = besides(left, other, scope, depth);
        if (type == Type.FLOAT || type == Type.DOUBLE) {
            return Node.operator(type, "$ " + (dice.percent(4) ? "%" : dice.pick("+", "-", "*", "/")) + " $", left,
                    right);
        } else if (dice.percent(15)) {
            return Node.operator(type, "$ " + dice.pick("/", "%") + (takesRisk() ? " $" : " ($ | 1)"), left, right);
        }
        return Node.operator(type, "$ " + dice.pick("+", "+", "-", "-", "*", "*", "&", "|", "^", "<<", ">>", ">>>")
                + " $", left, right);
    }

    private Node cast(Type type, Scope scope, int depth) {
        return Node.operator(type, "(" + type.spelling + ") $", value(dice.pick(NUMERIC), scope, depth));
    }

    private Node function(Type type, Scope scope, int depth) {
        String box = type == Type.INT ? "Integer" : "Long";
        String text = dice.percent(40) ? dice.pick("Math.min(#, #)", "Math.max(#, #)", "Math.abs(#)") : switch (type) {
            case INT, LONG -> dice.pick("Math.floorMod(#, $ | 1)", "Math.floorDiv(#, $ | 1)", box + ".reverseBytes(#)",
                    box + ".rotateLeft(#, (int) $)", box + ".highestOneBit(#)", "Math.round(" + (type == Type.INT
                            ? "$ * 0.3f)" : "$ * 0.3)"),
                    "(" + type.spelling + ") " + box + dice.pick(".bitCount(#)", ".numberOfLeadingZeros(#)",
                            ".numberOfTrailingZeros(#)", ".compareUnsigned(#, #)"));
            default -> dice.pick("Math.signum(#)", "Math.fma(#, #, #)", "(" + type.spelling + ") Math."
                    + dice.pick("floor", "ceil", "rint") + "(#)", "(" + type.spelling + ") Math.sqrt(#)");
        };
        Node[] operands = text.chars().filter(c -> c == '#' || c == '$').mapToObj(c -> value(type, scope, depth))
                .toArray(Node[]::new);
        return text.startsWith("(") ? Node.operator(type, text, operands) : Node.primary(type, text, operands);
    }

    /** A read of an object or a private array, or else of a buffer. */
    private Node member(Type type, Scope scope, int depth) {
        List<Type> owners = switch (type) {
            case INT -> List.of(Type.PAIR, Type.CELL, Type.ARRAY);
            case LONG -> List.of(Type.SHAPE);
            case FLOAT -> List.of(Type.CELL);
            default -> List.of(Type.PAIR);
        };
        owners = owners.stream().filter(owner -> !scope.readable(owner).isEmpty()).toList();
        if (owners.isEmpty() || dice.percent(20)) {
            return load(type, scope, depth);
        }
        Type owner = dice.pick(owners);
        if (owner == Type.CELL && type == Type.INT && dice.percent(40)) {
            return Node.primary(type, "$.bump(#)", of(owner, scope, depth), of(type, scope, depth));
        }
        Node object = dice.percent(80) ? readOnly(owner, scope) : of(owner, scope, depth);
        return switch (owner) {
            case PAIR -> Node.primary(type, type == Type.INT ? "$.whole()" : "$.real()", object);
            case CELL -> Node.primary(type, type == Type.INT ? "$.count" : "$.weight", object);
            case SHAPE -> Node.primary(type, "$.size(#)", object, of(Type.INT, scope, depth));
            default -> Node.primary(type, "$[" + privateIndex() + "]", object, of(Type.INT, scope, depth));
        };
    }

    private Node load(Type type, Scope scope, int depth) {
        List<Buffer> buffers = scope.buffers.keySet().stream().filter(buffer -> buffer.element == type).toList();
        List<Scope.Variable> integers = scope.readable(Type.INT);
        Node index = depth > 0 ? of(Type.INT, scope, depth)
                : integers.isEmpty() || dice.percent(10) ? literal(Type.INT) : variable(recent(integers));
        if (!buffers.isEmpty()) {
            Buffer buffer = dice.pick(buffers);
            return Node.primary(type, buffer.load("#"), index(buffer, scope, index));
        }
        Node number = dice.percent(25) ? Node.primary(Type.INT, "TABLE[$ & 7]", index) : index;
        return type == Type.INT ? number : Node.operator(type, "(" + type.spelling + ") $", number);
    }

    private Node object(Type type, Scope scope, int depth) {
        Node first = of(Type.INT, scope, depth);
        return switch (type) {
            case PAIR -> depth > 0 && dice.percent(40)
                    ? Node.primary(type, "$.plus(#)", leaf(type, scope), of(type, scope, depth - 1))
                    : Node.primary(type, "new Pair(#, #)", first, of(Type.DOUBLE, scope, depth));
            case SHAPE -> dice.percent(50) ? Node.primary(type, "new Line(#)", of(Type.LONG, scope, depth))
                    : Node.primary(type, "new Box(#, #)", first, leaf(Type.INT, scope));
            case CELL -> Node.primary(type, "new Cell(#)", first);
            default -> !scope.readable(type).isEmpty() && dice.percent(40)
                    ? Node.primary(type, "$.clone()", readOnly(type, scope))
                    : dice.percent(40) ? Node.literal(type, "new int[4]")
                    : Node.operator(type, "new int[] {#, #, 0, #}", first, literal(Type.INT), leaf(Type.INT, scope));
        };
    }

    /** Any variable of the type, even one from outside the iteration, for a place that only reads through it. */
    private Node readOnly(Type type, Scope scope) {
        return variable(dice.pick(scope.readable(type)));
    }

    /** Favours later variables, which vary between iterations. */
    private Scope.Variable recent(List<Scope.Variable> variables) {
        return variables.get(Math.max(dice.below(variables.size()), dice.below(variables.size())));
    }

    private static Node variable(Scope.Variable variable) {
        return Node.primary(variable.type(), variable.name());
    }
}

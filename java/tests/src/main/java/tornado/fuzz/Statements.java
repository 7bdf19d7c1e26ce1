package tornado.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Random sequential statements. Every loop has a counter that the body cannot change, so every kernel ends. */
final class Statements {
    private static final int MAX_DEPTH = 3;
    private static final List<Type> DECLARED = List.of(Type.INT, Type.INT, Type.INT, Type.INT, Type.LONG, Type.LONG,
            Type.FLOAT, Type.FLOAT, Type.DOUBLE, Type.DOUBLE, Type.BOOLEAN, Type.BYTE, Type.SHORT, Type.CHAR, Type.PAIR,
            Type.PAIR, Type.SHAPE, Type.CELL, Type.CELL, Type.ARRAY, Type.ARRAY);

    private final Dice dice;
    private final Expressions expressions;
    private int names;

    Statements(Dice dice, Expressions expressions) {
        this.dice = dice;
        this.expressions = expressions;
    }

    String newName(String prefix) {
        return prefix + names++;
    }

    Type anyType() {
        return dice.pick(DECLARED);
    }

    /** Declarations, then statements that number {@code budget} with those nested in them. */
    List<Node> sequence(Scope scope, int declarations, int budget) {
        List<Node> statements = new ArrayList<>();
        for (int i = 0; i < declarations; i++) {
            statements.add(declaration(scope));
        }
        for (int left = budget; left > 0;) {
            int size = left > 1 && scope.depth < MAX_DEPTH && dice.percent(60) ? dice.between(2, left) : 1;
            statements.add(size > 1 ? compound(scope, size - 1) : simple(scope));
            left -= size;
        }
        return statements;
    }

    /** A hash of the variables that the scope may change. */
    static Node hashOf(Scope scope) {
        return scope.variables.stream().filter(Scope.Variable::writable).map(Expressions::bitsOf)
                .reduce((hash, next) -> Node.operator(Type.LONG, "$ * 31 + $", hash, next))
                .orElse(Node.literal(Type.LONG, "1L"));
    }

    private Node declaration(Scope scope) {
        // Two variables of one type can be swapped, and two references can be aliases.
        List<Scope.Variable> writable = scope.variables.stream().filter(Scope.Variable::writable).toList();
        Type type = !writable.isEmpty() && dice.percent(30) ? dice.pick(writable).type() : anyType();
        String name = newName("v");
        Node value = expressions.of(type, scope, dice.between(1, 2));
        scope.declare(name, type, true);
        return Node.statement(type.spelling + " " + name + " = #;", value);
    }

    private Node simple(Scope scope) {
        int choice = dice.below(100);
        if (choice < 20 && !scope.jumps.isEmpty()) {
            return Node.statement("if (#) {\n" + dice.pick(scope.jumps) + "\n}", expressions.condition(scope, 1));
        } else if (choice < 26 && scope.result != null) {
            return Node.statement("if (#) {\nreturn #;\n}", expressions.condition(scope, 1),
                    expressions.of(scope.result, scope, 1));
        } else if (choice > 65 && scope.reduction != null) {
            return Node.statement(scope.reduction, expressions.value(Type.LONG, scope, 1));
        } else if (expressions.takesRisk()) {
            return Node.statement("if (#) {\nthrow new IllegalStateException(\"got \" + $);\n}",
                    expressions.condition(scope, 1), expressions.value(Type.INT, scope, 0));
        }
        List<Buffer> buffers = scope.buffers.keySet().stream().filter(b -> scope.buffers.get(b).writable()).toList();
        List<Scope.Variable> variables = scope.variables.stream().filter(Scope.Variable::writable).toList();
        if (!buffers.isEmpty() && (variables.isEmpty() || dice.percent(25))) {
            return store(dice.pick(buffers), scope);
        }
        return variables.isEmpty() ? declaration(scope) : change(dice.pick(variables), scope);
    }

    private Node store(Buffer buffer, Scope scope) {
        Node index = expressions.index(buffer, scope, expressions.of(Type.INT, scope, 0));
        String text = buffer.isJavaArray() && dice.percent(40) ? buffer.load("#") + dice.pick(" += #", " -= #")
                : buffer.store("#", "#");
        return Node.statement(text + ";", index, expressions.of(buffer.element, scope, 2));
    }

    private Node change(Scope.Variable target, Scope scope) {
        String name = target.name();
        Type type = target.type();
        String other = dice.pick(scope.writable(type)).name();
        if (!other.equals(name) && dice.percent(35)) {
            return Node.statement("{\n%s %s = %s;\n%3$s = %s;\n%4$s = %2$s;\n}".formatted(type.spelling, newName("old"),
                    name, other));
        } else if (type == Type.CELL && dice.percent(65)) {
            return Node.statement(dice.pick("$.count = #;", "$.weight += #;", "$.bump(#);"), reference(target, scope),
                    expressions.of(Type.INT, scope, 1));
        } else if (type == Type.ARRAY && dice.percent(75)) {
            String text = dice.percent(80) ? "$[" + expressions.privateIndex() + "] " + dice.pick("=", "+=") + " #;"
                    : dice.pick("Arrays.fill(#, $ & 1, 3, #);", "System.arraycopy(#, $ & 1, " + other + ", $ & 1, 3);");
            return Node.statement(text, reference(target, scope), expressions.of(Type.INT, scope, 0),
                    expressions.of(Type.INT, scope, 1));
        } else if (type.isNumeric() && dice.percent(60)) {
            boolean real = type == Type.FLOAT || type == Type.DOUBLE;
            String operator = real ? dice.pick("+", "-", "*", "/") : dice.pick("+", "+", "-", "*", "^", "<<", ">>>");
            return Node.statement(name + " " + operator + "= #;", expressions.of(type, scope, dice.between(1, 2)));
        }
        return Node.statement(name + " = #;", expressions.of(type, scope, 2));
    }

    private Node reference(Scope.Variable variable, Scope scope) {
        return dice.percent(80) ? Node.primary(variable.type(), variable.name())
                : expressions.of(variable.type(), scope, 1);
    }

    private Node compound(Scope scope, int budget) {
        int choice = dice.below(100);
        if (choice < 45) {
            return loop(scope, inner -> body(inner, budget));
        } else if (choice < 60 && budget > 1) {
            return switchStatement(scope, budget);
        } else if (choice < 65 && budget > 1) {
            String label = newName("block");
            Scope inner = scope.nested();
            inner.jumps.add("break " + label + ";");
            return Node.statement(label + ": {\n#}", body(inner, budget));
        }
        Node condition = expressions.condition(scope, dice.between(0, 2));
        if (budget == 1 || dice.percent(35)) {
            return Node.statement("if (#) {\n#}", condition, body(scope.nested(), budget));
        }
        int first = dice.between(1, budget - 1);
        return Node.statement("if (#) {\n#} else {\n#}", condition, body(scope.nested(), first),
                body(scope.nested(), budget - first));
    }

    private Node body(Scope scope, int budget) {
        return Node.block(sequence(scope, budget > 1 && dice.percent(25) ? 1 : 0, budget));
    }

    Node loop(Scope scope, Function<Scope, Node> body) {
        String label = newName("loop");
        String counter = newName("k");
        Node bound = expressions.value(Type.INT, scope, 0);
        Scope inner = scope.nested();
        inner.declareCounter(counter);
        Node condition = expressions.condition(inner, 1);
        inner.jumps.addAll(List.of("break " + label + ";", "continue " + label + ";"));
        Node statements = body.apply(inner);
        UnaryOperator<String> named = text -> text.replace("LABEL", label).replace("K", counter);
        return switch (dice.below(7)) {
            case 0 -> Node.statement(named.apply("LABEL: for (int K = 0; K < 3; K++) {\n#}"), statements);
            case 1, 2 -> Node.statement(named.apply("LABEL: for (int K = 0; K < ($ & 7); K++) {\n#}"), bound,
                    statements);
            case 3 -> Node.statement(named.apply("LABEL: for (int K = $ % 9; K >= 0; K -= 2) {\n#}"), bound,
                    statements);
            case 4 -> Node.statement(named.apply("int K = 0;\nLABEL: while (K++ < 5 && $) {\n#}"), condition,
                    statements);
            case 5 -> Node.statement(named.apply("int K = 0;\nLABEL: do {\n#} while ($ && ++K < 4);"), statements,
                    condition);
            default -> Node.statement(named.apply("LABEL: for (int K = 0;; K++) {\nif (K > 3 || $) {\nbreak;\n}\n#}"),
                    condition, statements);
        };
    }

    private Node switchStatement(Scope scope, int budget) {
        int arms = Math.min(budget, dice.between(2, 4));
        int spacing = dice.percent(70) ? 1 : 1000;
        int defaultArm = dice.below(arms + 1);
        StringBuilder text = new StringBuilder(spacing == 1 ? "switch ($ % 4) {\n" : "switch ($ % 4 * 1000) {\n");
        List<Node> children = new ArrayList<>(List.of(expressions.value(Type.INT, scope, 1)));
        for (int arm = 0; arm < arms; arm++) {
            text.append(arm == defaultArm ? "default" : "case " + (arm - 1) * spacing).append(": {\n#")
                    .append(dice.percent(70) ? "break;\n}\n" : "}\n");
            children.add(body(scope.nested(), budget / arms));
        }
        return Node.statement(text + "}", children.toArray(Node[]::new));
    }
}

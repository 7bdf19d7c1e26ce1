package tornado.fuzz;

import java.util.ArrayList;
import java.util.List;

/**
 * The body of a {@code KernelContext} kernel. Threads run random code of their own, and exchange values through local
 * memory inside loops and branches that their whole group takes together.
 */
final class GroupBody {
    private static final int MAX_DEPTH = 3;
    private static final String PROLOGUE = """
            int group = context.groupIdx;
            int local = context.localIdx;
            int id = context.globalIdx;
            int[] shared = context.allocateIntLocalArray(%d);
            shared[local] = id;
            #""".formatted(ThreadGroups.SIZE);
    private static final String EXCHANGE = """
            shared[local] = #;
            context.localBarrier();
            %s += shared[($ & 255) %% %d];
            context.localBarrier();""";

    private final Dice dice;
    private final Expressions expressions;
    private final Statements statements;

    GroupBody(Dice dice, Expressions expressions, Statements statements) {
        this.dice = dice;
        this.expressions = expressions;
        this.statements = statements;
    }

    Node generate(Scope arguments) {
        Scope uniform = arguments.iteration();
        uniform.declareCounter("group");
        Scope own = uniform.iteration();
        own.declareCounter("local");
        own.declareCounter("id");
        for (Buffer buffer : List.of(Buffer.SHORTS, Buffer.FLOATS, Buffer.OUT)) {
            uniform.buffers.remove(buffer);
            own.buffers.put(buffer, new Scope.Access("id", buffer == Buffer.SHORTS ? 2 : 1, true));
        }

        List<Node> body = new ArrayList<>(List.of(Node.statement("int value = #;", expressions.of(Type.INT, own, 1))));
        own.declare("value", Type.INT, true);
        body.addAll(statements.sequence(own, dice.between(1, 3), 0));
        body.add(phases(uniform, own, dice.between(3, 6)));
        body.add(Node.statement("out[id] += #;", Statements.hashOf(own)));
        return Node.primary(Type.BLOCK, PROLOGUE, Node.block(body));
    }

    /** {@code uniform} holds only what is the same for a whole group, and {@code own} all that a thread may use. */
    private Node phases(Scope uniform, Scope own, int budget) {
        List<Node> phases = new ArrayList<>();
        for (int left = budget; left > 0;) {
            int size = left > 1 && uniform.depth < MAX_DEPTH && dice.percent(70) ? dice.between(2, left) : 1;
            phases.add(size > 1 ? compound(uniform, own, size) : exchange(own));
            phases.addAll(statements.sequence(own, 0, dice.percent(50) ? 0 : dice.between(1, 2)));
            if (!uniform.jumps.isEmpty() && dice.percent(30)) {
                phases.add(Node.statement("if (#) {\n" + dice.pick(uniform.jumps) + "\n}",
                        expressions.condition(uniform, 1)));
            } else if (dice.percent(6)) {
                phases.add(Node.statement("if (id % 3 == 0 && $) {\nreturn;\n}", expressions.condition(own, 0)));
            }
            left -= size;
        }
        return Node.block(phases);
    }

    private Node compound(Scope uniform, Scope own, int budget) {
        if (dice.percent(60)) {
            return statements.loop(uniform, inner -> {
                Scope body = own.nested();
                body.declareCounter(inner.counters.getLast());
                return phases(inner, body, budget - 1);
            });
        }
        int first = dice.between(1, budget - 1);
        return Node.statement("if (#) {\n#} else {\n#}", expressions.condition(uniform, 1),
                phases(uniform.nested(), own.nested(), first),
                phases(uniform.nested(), own.nested(), budget - 1 - first));
    }

    private Node exchange(Scope own) {
        return Node.statement(EXCHANGE.formatted(dice.pick(own.writable(Type.INT)).name(), ThreadGroups.SIZE),
                expressions.value(Type.INT, own, 1), expressions.value(Type.INT, own, 1));
    }
}

package tornado.fuzz;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What code at one point of a kernel may name, change and jump to without making parallel iterations dependent. */
final class Scope {
    record Variable(String name, Type type, boolean writable) {
    }

    /** The iteration numbered {@code slot} owns {@code width} elements. With no slot, every element may be used. */
    record Access(String slot, int width, boolean writable) {
    }

    record Helper(String name, Type result, List<Type> parameters) {
    }

    final List<Variable> variables = new ArrayList<>();
    /** The int variables that stay from 0 to below half a buffer's length. */
    final List<String> counters = new ArrayList<>();
    final Map<Buffer, Access> buffers = new EnumMap<>(Buffer.class);
    final List<Helper> helpers = new ArrayList<>();
    /** Statements such as "continue loop3;". */
    final List<String> jumps = new ArrayList<>();
    /** The type that a {@code return} gives, inside a helper. */
    Type result;
    /** The text of a statement that adds its one hole to a reduction, if the loop has one. */
    String reduction;
    int depth;

    Scope nested() {
        Scope inner = new Scope();
        inner.variables.addAll(variables);
        inner.counters.addAll(counters);
        inner.buffers.putAll(buffers);
        inner.helpers.addAll(helpers);
        inner.jumps.addAll(jumps);
        inner.result = result;
        inner.reduction = reduction;
        inner.depth = depth + 1;
        return inner;
    }

    /** The body of a parallel loop, which only reads what is outside it. */
    Scope iteration() {
        Scope inner = nested();
        inner.variables.replaceAll(variable -> new Variable(variable.name, variable.type, false));
        inner.buffers.replaceAll((buffer, access) -> new Access(access.slot, access.width, false));
        inner.jumps.clear();
        inner.depth = 0;
        return inner;
    }

    /** Lets this loop body change the numbers that {@code outside} may, which makes its iterations dependent. */
    void carryNumbersOf(Scope outside) {
        for (int i = 0; i < outside.variables.size(); i++) {
            if (outside.variables.get(i).type.isNumeric()) {
                variables.set(i, outside.variables.get(i));
            }
        }
    }

    void declare(String name, Type type, boolean writable) {
        variables.add(new Variable(name, type, writable));
    }

    void declareCounter(String name) {
        declare(name, Type.INT, false);
        counters.add(name);
    }

    List<Variable> readable(Type type) {
        return variables.stream().filter(variable -> variable.type == type).toList();
    }

    List<Variable> writable(Type type) {
        return readable(type).stream().filter(Variable::writable).toList();
    }
}

package tornado.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A piece of Java: text with a hole for each child. A {@code $} hole puts an operator in parentheses, and a {@code #}
 * hole does not. The shrinker changes children but never text, so what keeps a kernel finite and free of races goes
 * into the text.
 */
record Node(Type type, boolean isOperator, String text, List<Node> children) {
    static Node primary(Type type, String text, Node... children) {
        return new Node(type, false, text, List.of(children));
    }

    static Node operator(Type type, String text, Node... children) {
        return new Node(type, true, text, List.of(children));
    }

    static Node literal(Type type, String text) {
        return new Node(type, text.startsWith("-") || text.startsWith("(") || text.startsWith("new"), text, List.of());
    }

    static Node statement(String text, Node... children) {
        return primary(Type.STATEMENT, text + "\n", children);
    }

    static Node block(List<Node> statements) {
        return new Node(Type.BLOCK, false, "#".repeat(statements.size()), List.copyOf(statements));
    }

    Node withChild(int index, Node child) {
        List<Node> changed = new ArrayList<>(children);
        changed.set(index, child);
        return new Node(type, isOperator, text, changed);
    }

    Stream<Node> descendants() {
        return children.stream().flatMap(child -> Stream.concat(Stream.of(child), child.descendants()));
    }

    /** The Java text, indented by its braces. */
    String print() {
        StringBuilder flat = new StringBuilder();
        appendTo(flat);
        StringBuilder indented = new StringBuilder();
        int depth = 0;
        for (String line : flat.toString().split("\n")) {
            depth -= line.startsWith("}") ? 1 : 0;
            indented.append(line.isEmpty() ? "" : "    ".repeat(depth)).append(line).append('\n');
            depth += line.endsWith("{") ? 1 : 0;
        }
        return indented.toString();
    }

    private void appendTo(StringBuilder out) {
        int next = 0;
        for (char c : text.toCharArray()) {
            if (c == '$' || c == '#') {
                Node child = children.get(next++);
                boolean parenthesised = c == '$' && child.isOperator;
                out.append(parenthesised ? "(" : "");
                child.appendTo(out);
                out.append(parenthesised ? ")" : "");
            } else {
                out.append(c);
            }
        }
    }
}

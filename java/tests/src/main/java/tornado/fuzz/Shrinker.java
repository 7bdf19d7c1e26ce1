package tornado.fuzz;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Makes a failing kernel smaller, one edit at a time, for as long as it still fails. */
final class Shrinker {
    /** Must answer no for source that javac rejects: edits take no care of names or labels. */
    interface Oracle {
        boolean stillFails(Node root) throws IOException;
    }

    private final Oracle oracle;
    private final Set<String> tried = new HashSet<>();

    private Shrinker(Oracle oracle) {
        this.oracle = oracle;
    }

    static Node shrink(Node root, Oracle oracle) throws IOException {
        Shrinker shrinker = new Shrinker(oracle);
        Node smaller = root;
        Node before;
        do {
            before = smaller;
            smaller = shrinker.simplify(before, UnaryOperator.identity());
        } while (!smaller.equals(before));
        return smaller;
    }

    /** Shrinks {@code node}, which {@code inPlace} puts into the whole kernel. */
    private Node simplify(Node node, UnaryOperator<Node> inPlace) throws IOException {
        for (Node candidate : simplerThan(node)) {
            Node root = inPlace.apply(candidate);
            if (tried.add(root.print()) && oracle.stillFails(root)) {
                return simplify(candidate, inPlace);
            }
        }
        // Last child first, since removing a use frees a declaration.
        Node current = node;
        for (int i = current.children().size() - 1; i >= 0; i--) {
            Node parent = current;
            int index = i;
            current = parent.withChild(i,
                    simplify(parent.children().get(i), child -> inPlace.apply(parent.withChild(index, child))));
        }
        return current;
    }

    private static List<Node> simplerThan(Node node) {
        List<Node> candidates = new ArrayList<>();
        if (node.type() == Type.STATEMENT && !node.text().startsWith("public")) {
            candidates.add(Node.block(List.of()));
            node.children().stream().filter(child -> child.type() == Type.BLOCK).forEach(candidates::add);
        } else if (node.type().isExpression() && !node.text().equals(node.type().simplest)) {
            candidates.add(Node.literal(node.type(), node.type().simplest));
            // A reference that is only read may be shared by all iterations, and must not move to where it is written.
            node.descendants().filter(part -> part.type() == node.type())
                    .filter(part -> !node.type().isMutable() || node.text().equals("$ ? $ : $")
                            && node.children().contains(part))
                    .limit(4).forEach(candidates::add);
        }
        return candidates;
    }
}

package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.internal.JavaGraph;

/** A {@link TaskGraph} as it was at {@link TaskGraph#snapshot()}. Any number of plans can use it. */
public class ImmutableTaskGraph {
    private final JavaGraph graph;

    ImmutableTaskGraph(JavaGraph graph) {
        this.graph = graph;
    }

    JavaGraph graph() {
        return graph;
    }
}

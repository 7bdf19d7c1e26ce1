package tornado.tests.harness;

/** Source positions, for tests that check where a message points. */
public final class Lines {
    private Lines() {
    }

    /** The position {@code lines} below the call, as "File.java:12". */
    public static String below(int lines) {
        StackWalker.StackFrame caller = StackWalker.getInstance().walk(s -> s.skip(1).findFirst()).orElseThrow();
        return caller.getFileName() + ":" + (caller.getLineNumber() + lines);
    }
}

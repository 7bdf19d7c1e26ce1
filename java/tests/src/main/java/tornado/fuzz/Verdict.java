package tornado.fuzz;

import java.io.Serializable;
import java.util.Locale;

/** How one kernel did on one device. */
record Verdict(Kind kind, String detail) implements Serializable {
    enum Kind {
        SAME_RESULT, SAME_FAULT, WRONG_RESULT, WRONG_FAULT, NOT_COMPILED, SERIALISED, CRASHED, HUNG
    }

    boolean failed() {
        return kind != Kind.SAME_RESULT && kind != Kind.SAME_FAULT;
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + detail.strip();
    }
}

package tornado.tools;

import java.io.Serial;

/** A mistake on the command line, for which a tool exits with 2. */
final class UsageException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    UsageException(String format, Object... values) {
        super(format.formatted(values));
    }
}

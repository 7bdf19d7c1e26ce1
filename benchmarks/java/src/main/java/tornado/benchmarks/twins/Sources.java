package tornado.benchmarks.twins;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The native twins' source files, which are resources. */
final class Sources {
    private static final Pattern INCLUDE = Pattern.compile("^#include \"(.+)\"$", Pattern.MULTILINE);

    private Sources() {
    }

    /** A file's text, with its headers in place. Each twin reaches a header in only one way. */
    static String read(String name) {
        try (InputStream file = Sources.class.getResourceAsStream("/twins/" + name)) {
            if (file == null) {
                throw new IllegalStateException("there is no twin " + name);
            }
            String text = new String(file.readAllBytes(), StandardCharsets.UTF_8).replace("#pragma once", "");
            return INCLUDE.matcher(text).replaceAll(include -> Matcher.quoteReplacement(read(include.group(1))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

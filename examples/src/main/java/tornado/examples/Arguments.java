package tornado.examples;

import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;

/** The demo's command line. Without a panorama, that component is null. */
record Arguments(int size, Path output, Path panorama) {
    private static final int LARGEST_SIZE = 8192;

    static final class Invalid extends RuntimeException {
        private static final long serialVersionUID = 1;

        Invalid(String problem) {
            super(problem + "\nUsage: LittlePlanet [--size PIXELS] [--output FILE.png] [PANORAMA]");
        }
    }

    static Arguments parse(String[] args) {
        int size = 1024;
        Path output = Path.of("little-planet.png");
        Path panorama = null;
        for (Iterator<String> rest = List.of(args).iterator(); rest.hasNext();) {
            String argument = rest.next();
            if (argument.equals("--size")) {
                size = size(value(argument, rest));
            } else if (argument.equals("--output")) {
                output = Path.of(value(argument, rest));
            } else if (argument.startsWith("-") || panorama != null) {
                throw new Invalid("unexpected argument '" + argument + "'");
            } else {
                panorama = Path.of(argument);
            }
        }
        return new Arguments(size, output, panorama);
    }

    private static String value(String option, Iterator<String> rest) {
        if (!rest.hasNext()) {
            throw new Invalid(option + " needs a value");
        }
        return rest.next();
    }

    private static int size(String text) {
        if (!text.matches("[1-9]\\d{0,8}") || Integer.parseInt(text) > LARGEST_SIZE) {
            throw new Invalid("--size is '" + text + "', but must be from 1 to " + LARGEST_SIZE);
        }
        return Integer.parseInt(text);
    }
}

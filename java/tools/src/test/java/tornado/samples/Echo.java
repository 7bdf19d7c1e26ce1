package tornado.samples;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Input for the tests of tornado: prints what it was given, and exits with the number of its arguments. */
public final class Echo {
    private Echo() {
    }

    /** Also shows that the API is within reach. */
    public static void main(String[] args) {
        System.out.println(Arrays.toString(args) + " " + System.getProperty("first") + " " + new IntArray(3).getSize());
        System.exit(args.length);
    }
}

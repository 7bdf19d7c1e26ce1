package tornado.fuzz;

/** The classes and the table that generated kernels use. */
public final class Subjects {
    public static final int[] TABLE = {3, -1, 4, 1, -5, 9, 2, Integer.MIN_VALUE};

    private Subjects() {
    }

    public record Pair(int whole, double real) {
        public Pair plus(Pair other) {
            return new Pair(whole + other.whole, real + other.real);
        }
    }

    public static final class Cell {
        public int count;
        public float weight;

        public Cell(int count) {
            this.count = count;
        }

        public int bump(int amount) {
            int before = count;
            count += amount;
            return before;
        }
    }

    public interface Shape {
        long size(int scale);
    }

    public record Line(long length) implements Shape {
        @Override
        public long size(int scale) {
            return length * scale;
        }
    }

    public record Box(int width, int height) implements Shape {
        @Override
        public long size(int scale) {
            return scale < 0 ? width : width * height;
        }
    }
}

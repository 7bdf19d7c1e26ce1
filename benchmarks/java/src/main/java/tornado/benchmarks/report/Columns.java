package tornado.benchmarks.report;

import java.util.Locale;

/** Prints a table a row at a time, so that a run that is cut short still shows what it had measured. */
public final class Columns {
    private final String[] formats;
    private final int[] widths;

    /**
     * Prints the headings. Each column is given as {@code "heading|format"}, where the format's width is the column's,
     * as in {@code "Time|%9.1f"}.
     */
    public Columns(String... columns) {
        formats = new String[columns.length];
        widths = new int[columns.length];
        Object[] headings = new Object[columns.length];
        for (int i = 0; i < columns.length; i++) {
            String[] parts = columns[i].split("\\|");
            headings[i] = parts[0];
            formats[i] = parts[1];
            widths[i] = String.format(Locale.ROOT, parts[1], 0.0).length() * (parts[1].startsWith("%-") ? -1 : 1);
        }
        row(headings);
    }

    /** Formats a figure; NaN stands for one that was not measured. */
    public static String format(String format, double value) {
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, format, value);
    }

    /** Prints strings as they are, and numbers in their column's format. */
    public void row(Object... cells) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.length; i++) {
            Object text = cells[i] instanceof Number number ? format(formats[i], number.doubleValue()) : cells[i];
            line.append(String.format("%" + widths[i] + "s  ", text));
        }
        System.out.println(line.toString().stripTrailing());
    }
}

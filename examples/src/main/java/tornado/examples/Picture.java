package tornado.examples;

import java.awt.image.BufferedImage;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A red, a green and a blue plane, one after the other. Each holds its rows from the top, in values from 0 to 1. */
public record Picture(int width, int height, FloatArray values) {
    public static final int COLOURS = 3;

    public static Picture black(int width, int height) {
        return new Picture(width, height, new FloatArray(Math.multiplyExact(COLOURS, width * height)));
    }

    static Picture of(BufferedImage image) {
        Picture picture = black(image.getWidth(), image.getHeight());
        int[] pixels = image.getRGB(0, 0, picture.width, picture.height, null, 0, picture.width);
        for (int colour = 0; colour < COLOURS; colour++) {
            for (int i = 0; i < pixels.length; i++) {
                picture.values.set(colour * pixels.length + i, (pixels[i] >> shift(colour) & 0xff) / 255f);
            }
        }
        return picture;
    }

    static Picture read(Path file) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) {
            BufferedImage image = ImageIO.read(in);
            if (image == null || image.getWidth() < 2 || image.getHeight() < 2) {
                throw new IOException(file + " is not a PNG, JPEG, GIF or BMP picture of at least 2 x 2 pixels");
            }
            return of(image);
        }
    }

    void writePng(Path file) throws IOException {
        int[] pixels = new int[width * height];
        for (int colour = 0; colour < COLOURS; colour++) {
            for (int i = 0; i < pixels.length; i++) {
                int level = Math.round(values.get(colour * pixels.length + i) * 255);
                pixels[i] |= Math.clamp(level, 0, 255) << shift(colour);
            }
        }
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        image.setRGB(0, 0, width, height, pixels, 0, width);
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            ImageIO.write(image, "png", out);
        }
    }

    /** NaN if either picture holds one. */
    float largestDifference(Picture other) {
        float largest = 0;
        for (int i = 0; i < values.getSize(); i++) {
            largest = Math.max(largest, Math.abs(values.get(i) - other.values.get(i)));
        }
        return largest;
    }

    private static int shift(int colour) {
        return 16 - 8 * colour;
    }
}

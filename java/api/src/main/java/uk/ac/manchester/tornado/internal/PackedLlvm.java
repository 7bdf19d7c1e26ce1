package uk.ac.manchester.tornado.internal;

import java.io.BufferedInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * The CPU device's compiler, which is unpacked only when a kernel is missing from the cache. It is a zip file of its
 * own within the jar, so that building a jar does not compress it again, and so that its checksum is at hand wherever
 * a class loader keeps it.
 */
final class PackedLlvm {
    private static final String RESOURCE = "linux-x86_64/libtornado-llvm.zip";

    private PackedLlvm() {
    }

    static Path unpackIntoCache() throws IOException {
        try (ZipInputStream zip = open()) {
            ZipEntry entry = libraryIn(zip);
            LibraryCache cache = LibraryCache.standard();
            if (cache == null) {
                throw new IOException("there is no cache folder to unpack it into");
            }
            return cache.unpackLarge(entry, zip);
        }
    }

    static void unpackInto(String file) throws IOException {
        try (ZipInputStream zip = open(); OutputStream copy = new FileOutputStream(file)) {
            libraryIn(zip);
            LibraryCache.copy(zip, copy);
        }
    }

    private static ZipInputStream open() throws IOException {
        InputStream resource = PackedLlvm.class.getResourceAsStream(RESOURCE);
        if (resource == null) {
            String folder = PackedLlvm.class.getPackageName().replace('.', '/');
            throw new IOException("the jar lacks " + folder + "/" + RESOURCE);
        }
        return new ZipInputStream(new BufferedInputStream(resource, 1 << 16));
    }

    private static ZipEntry libraryIn(ZipInputStream zip) throws IOException {
        ZipEntry entry = zip.getNextEntry();
        if (entry == null || entry.getCrc() < 0) {
            throw new IOException("the jar's " + RESOURCE + " is damaged");
        }
        return entry;
    }
}

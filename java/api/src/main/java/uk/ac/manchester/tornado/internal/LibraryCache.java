package uk.ac.manchester.tornado.internal;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Keeps a jar's native libraries unpacked between runs, as unpacking takes longer than all the rest of starting. */
final class LibraryCache {
    private static final String PREFIX = "library-";
    private static final String LARGE_PREFIX = "compiler-";
    private static final int MOST_VERSIONS = 4;
    private static final int CHUNK_BYTES = 1 << 16;

    private final Path root;

    LibraryCache(Path root) {
        this.root = root;
    }

    /** Returns the one in the kernel cache's folder, or null if there is to be none. */
    static LibraryCache standard() {
        if ("0".equals(NativeLibrary.option("tornado.cache.size", "TORNADO_CACHE_SIZE"))) {
            return null;
        }
        String chosen = NativeLibrary.option("tornado.cache.dir", "TORNADO_CACHE_DIR");
        if (chosen != null) {
            return new LibraryCache(Path.of(chosen));
        }
        String caches = System.getenv("XDG_CACHE_HOME");
        if (caches != null && caches.startsWith("/")) {
            return new LibraryCache(Path.of(caches, "tornado-cuda", "kernels"));
        }
        String home = System.getenv("HOME");
        return home == null || home.isEmpty() ? null
                : new LibraryCache(Path.of(home, ".cache", "tornado-cuda", "kernels"));
    }

    /** Returns a folder with intact copies of those of the files that the jar has, or null if it has none. */
    Path unpack(File jar, String jarFolder, String... names) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            List<ZipEntry> entries = new ArrayList<>();
            StringBuilder version = new StringBuilder(PREFIX);
            for (String name : names) {
                ZipEntry entry = zip.getEntry(jarFolder + name);
                if (entry != null) {
                    entries.add(entry);
                    version.append(versionOf(entry));
                }
            }
            if (entries.isEmpty()) {
                return null;
            }
            Path folder = use(version.toString());
            for (ZipEntry entry : entries) {
                Path file = folder.resolve(entry.getName().substring(jarFolder.length()));
                if (!file.getParent().equals(folder)) {
                    privateFolder(file.getParent());
                }
                if (!isCopy(file.toFile(), entry)) {
                    try (InputStream contents = zip.getInputStream(entry)) {
                        write(contents, file, false);
                    }
                    removeOldVersions(PREFIX);
                }
            }
            return folder;
        }
    }

    /**
     * Returns an intact copy of a file that would take long to check at each start. So the copy is sealed with a time
     * that its checksum gives, and is read again only if a write has changed that time.
     */
    Path unpackLarge(ZipEntry entry, InputStream contents) throws IOException {
        Path file = use(LARGE_PREFIX + versionOf(entry)).resolve(entry.getName());
        long seal = (entry.getCrc() >>> 2) * 1000;
        File copy = file.toFile();
        if (copy.lastModified() == seal && looksLike(copy, entry)) {
            return file;
        }
        if (!isCopy(copy, entry)) {
            write(contents, file, true);
            removeOldVersions(LARGE_PREFIX);
        }
        copy.setLastModified(seal);
        return file;
    }

    static void copy(InputStream from, OutputStream to) throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES];
        for (int count; (count = from.readNBytes(chunk, 0, chunk.length)) > 0;) {
            to.write(chunk, 0, count);
        }
    }

    private static String versionOf(ZipEntry entry) {
        return Long.toHexString(entry.getSize() << Integer.SIZE | entry.getCrc());
    }

    private Path use(String version) throws IOException {
        Path folder = privateFolder(privateFolder(root).resolve(version));
        folder.toFile().setLastModified(System.currentTimeMillis());
        return folder;
    }

    /** The files are machine code, so no one else may be able to change them. */
    private static Path privateFolder(Path wanted) throws IOException {
        Path folder = PrivateFiles.createFolders(wanted);
        if (!PrivateFiles.isPrivate(folder) || !PrivateFiles.isSheltered(folder)) {
            throw new IOException(wanted + " is not yours alone");
        }
        return folder;
    }

    private static boolean looksLike(File file, ZipEntry entry) throws IOException {
        return file.isFile() && file.length() == entry.getSize() && PrivateFiles.isPrivate(file.toPath());
    }

    private static boolean isCopy(File file, ZipEntry entry) throws IOException {
        if (!looksLike(file, entry)) {
            return false;
        }
        CRC32 checksum = new CRC32();
        byte[] chunk = new byte[CHUNK_BYTES];
        try (InputStream contents = new FileInputStream(file)) {
            for (int count = contents.read(chunk); count >= 0; count = contents.read(chunk)) {
                checksum.update(chunk, 0, count);
            }
        }
        return checksum.getValue() == entry.getCrc();
    }

    /** Other processes see the old file or the whole of the new one. If it is durable, so do they after a power cut. */
    private static void write(InputStream contents, Path file, boolean isDurable) throws IOException {
        Path partial = Files.createTempFile(file.getParent(), "partial", null);
        try {
            try (FileOutputStream copy = new FileOutputStream(partial.toFile())) {
                copy(contents, copy);
                if (isDurable) {
                    copy.getFD().sync();
                }
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private void removeOldVersions(String prefix) throws IOException {
        File[] versions = root.toFile().listFiles((parent, name) -> name.matches(prefix + "[0-9a-f]{9,}"));
        if (versions == null) {
            return;
        }
        Arrays.sort(versions, Comparator.comparingLong(File::lastModified).reversed());
        for (int i = MOST_VERSIONS; i < versions.length; i++) {
            try (Stream<Path> files = Files.walk(versions[i].toPath())) {
                files.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
            }
        }
    }
}

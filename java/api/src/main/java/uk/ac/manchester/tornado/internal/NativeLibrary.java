package uk.ac.manchester.tornado.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import uk.ac.manchester.tornado.api.exceptions.TornadoAPIException;

/** Loads the native library: from {@code tornado.library.dir}, or else the SDK that holds this jar, or else the jar. */
final class NativeLibrary {
    private static final String LIBRARY = "libtornado-cuda.so";
    private static final String SIMULATOR = "simulator/libcuda.so.1";
    private static final String RESOURCES = "linux-x86_64/";
    private static final Path JARS_IN_SDK = Path.of("share", "java", "tornado");

    private static volatile boolean loaded;

    private final List<String> failures = new ArrayList<>();

    private NativeLibrary() {
    }

    static void load() {
        if (loaded) {
            return;
        }
        synchronized (NativeLibrary.class) {
            NativeLibrary search = new NativeLibrary();
            loaded = loaded || search.loadAny();
            if (!loaded) {
                throw new TornadoAPIException(
                        "Cannot load " + LIBRARY + ":\n  " + String.join("\n  ", search.failures));
            }
        }
    }

    /** Returns null if it is not set, or empty. */
    static String option(String property, String variable) {
        String value = System.getProperty(property, "");
        value = value.isEmpty() ? System.getenv(variable) : value;
        value = value == null ? SystemSettings.INSTANCE.sdkDefaults().getProperty(property) : value;
        return value == null || value.isEmpty() ? null : value;
    }

    private boolean loadAny() {
        String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        if (!platform.equals("Linux on amd64")) {
            failures.add("it is for Linux on amd64, and this is " + platform);
            return false;
        }
        String chosen = option("tornado.library.dir", "TORNADO_LIBRARY_DIR");
        if (chosen != null) {
            return loadFrom(Path.of(chosen));
        }
        File jar = ClassFiles.homeOf(NativeLibrary.class);
        return jar != null && (loadFromSdk(jar) || loadFromCache(jar)) || loadFromJar();
    }

    // From JDK 24 on this is a restricted method, which the launchers allow.
    @SuppressWarnings("restricted")
    private boolean loadFrom(Path folder) {
        try {
            System.load(folder.resolve(LIBRARY).toAbsolutePath().toString());
            return true;
        } catch (UnsatisfiedLinkError e) {
            failures.add(e.getMessage());
            return false;
        }
    }

    private boolean loadFromSdk(File jar) {
        try {
            Path jars = jar.toPath().toRealPath().getParent();
            return jars != null && jars.endsWith(JARS_IN_SDK) && loadFrom(jars.resolve("../../../lib").normalize());
        } catch (IOException | IllegalArgumentException e) {
            failures.add(jar + ": " + e);
            return false;
        }
    }

    /** This also fails for a JVM's second class loader, as each must have a file of its own. */
    private boolean loadFromCache(File jar) {
        try {
            LibraryCache cache = jar.isFile() ? LibraryCache.standard() : null;
            String resources = NativeLibrary.class.getPackageName().replace('.', '/') + "/" + RESOURCES;
            Path folder = cache == null ? null : cache.unpack(jar, resources, LIBRARY, SIMULATOR);
            return folder != null && loadFrom(folder);
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            failures.add("cannot keep it in the cache: " + e);
            return false;
        }
    }

    /** The second place is for machines whose temporary folder is mounted without the right to execute. */
    private boolean loadFromJar() {
        if (NativeLibrary.class.getResource(RESOURCES + LIBRARY) == null) {
            failures.add("this jar was built without it; set tornado.library.dir to its folder");
            return false;
        }
        List<Path> places = new ArrayList<>(List.of(Path.of(System.getProperty("java.io.tmpdir"))));
        Path home = Path.of(System.getProperty("user.home"));
        // It is "?" for a user whom the system does not know.
        if (home.isAbsolute()) {
            places.add(home.resolve(".cache/tornado-cuda"));
        }
        List<Path> exposed = new ArrayList<>();
        for (Path place : places) {
            try {
                Path parent = PrivateFiles.createFolders(place);
                if (!PrivateFiles.isSheltered(parent)) {
                    exposed.add(parent);
                } else if (unpackAndLoad(parent)) {
                    return true;
                }
            } catch (IOException e) {
                failures.add("cannot unpack it into " + place + ": " + e);
            }
        }
        // As in a container whose only writable volume is open to all.
        for (Path parent : exposed) {
            if (unpackAndLoad(parent)) {
                System.err.println("[tornado] warning: Other users could rename what is unpacked in " + parent
                        + ". Give it the sticky bit, or set java.io.tmpdir to another folder.");
                return true;
            }
        }
        failures.add("set java.io.tmpdir to a folder that you can write to and run programs from, or "
                + "tornado.library.dir to one that has the library");
        return false;
    }

    /** Each JVM and class loader gets a folder of its own, which no other user can write to. */
    private boolean unpackAndLoad(Path parent) {
        try {
            Path folder = Files.createTempDirectory(parent, "tornado-cuda-");
            folder.toFile().deleteOnExit();
            unpack(LIBRARY, folder);
            unpack(SIMULATOR, folder);
            return loadFrom(folder);
        } catch (IOException e) {
            failures.add("cannot unpack it into " + parent + ": " + e);
            return false;
        }
    }

    private static void unpack(String name, Path folder) throws IOException {
        try (InputStream contents = NativeLibrary.class.getResourceAsStream(RESOURCES + name)) {
            if (contents == null) {
                return;
            }
            File file = folder.resolve(name).toFile();
            Files.createDirectories(file.toPath().getParent());
            file.getParentFile().deleteOnExit();
            file.deleteOnExit();
            Files.copy(contents, file.toPath());
        }
    }
}

package uk.ac.manchester.tornado.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;

/** Finds the class file of a loaded class. */
final class ClassFiles {
    private ClassFiles() {
    }

    /** Returns the file, or else null after linking the class, so that JVMTI can describe it. */
    static byte[] readOrLink(Class<?> type) {
        try (InputStream file = type.isHidden() || type.isArray() ? null : open(type)) {
            if (file != null) {
                return file.readAllBytes();
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the class file of " + type.getName(), e);
        }
        // Reflection links a class without initialising it.
        type.getDeclaredConstructors();
        return null;
    }

    private static InputStream open(Class<?> type) throws IOException {
        String path = type.getName().replace('.', '/') + ".class";
        ClassLoader loader = type.getClassLoader();
        if (loader instanceof URLClassLoader urls && urls.findResource(path) instanceof URL own) {
            URLConnection connection = own.openConnection();
            connection.setUseCaches(false);
            return connection.getInputStream();
        }
        return isParentsFile(loader, path) ? null : type.getResourceAsStream("/" + path);
    }

    /** A loader that defined a class itself, but would serve its parent's file, may be serving another version. */
    private static boolean isParentsFile(ClassLoader loader, String path) {
        if (loader == null || loader.getParent() == null) {
            return false;
        }
        URL parents = loader.getParent().getResource(path);
        return parents != null && parents.toString().equals(String.valueOf(loader.getResource(path)));
    }
}

package org.junit.platform.commons.logging;

import java.lang.reflect.Proxy;

/** Takes the place of JUnit's class, which is all that ties JUnit to java.logging. It logs nothing. */
public final class LoggerFactory {
    private LoggerFactory() {
    }

    public static Logger getLogger(Class<?> owner) {
        return (Logger) Proxy.newProxyInstance(owner.getClassLoader(), new Class<?>[] {Logger.class},
                (proxy, method, arguments) -> null);
    }
}

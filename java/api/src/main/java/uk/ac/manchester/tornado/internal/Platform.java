package uk.ac.manchester.tornado.internal;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.TornadoBackend;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;

/** The process's backends. The native library is loaded when something is first asked of them. */
public final class Platform implements TornadoRuntime {
    public static final Platform INSTANCE = new Platform();

    /** Whichever device is the default when it is used, so that naming it loads nothing. */
    public static final TornadoDevice DEFAULT_DEVICE = new NativeDevice(null);

    private List<NativeBackend> backends;

    private Platform() {
    }

    @Override
    public int getNumBackends() {
        return backends().size();
    }

    @Override
    public TornadoBackend getBackend(int index) {
        configure();
        Natives.deviceCount(index);
        return backends().get(index);
    }

    @Override
    public <D extends TornadoBackend> D getBackend(Class<D> type) {
        return type.cast(getBackend(getBackendIndex(type)));
    }

    @Override
    public <D extends TornadoBackend> int getBackendIndex(Class<D> type) {
        return IntStream.range(0, getNumBackends()).filter(index -> type.isInstance(backends().get(index))).findFirst()
                .orElseThrow(() -> new TornadoBackendNotFound("No backend is a " + type.getName()));
    }

    @Override
    public TornadoVMBackendType getBackendType(int index) {
        return getBackend(index).getBackendType();
    }

    @Override
    public TornadoDevice getDefaultDevice() {
        return NativeDevice.of(defaultDevice());
    }

    @Override
    public void setDefaultBackend(int index) {
        getBackend(index);
        backends().get(index).becomeDefault();
    }

    @Override
    public boolean isProfilerEnabled() {
        return SystemSettings.INSTANCE.isOn("tornado.profiler") && SystemSettings.INSTANCE.isOn("tornado.log.profiler");
    }

    /** Loads the library and gives it the system properties as they are now, which this also returns. */
    static synchronized byte[][] configure() {
        NativeLibrary.load();
        List<byte[]> settings = new ArrayList<>();
        // Of two values for a name, the later counts.
        for (Properties properties : List.of(SystemSettings.INSTANCE.sdkDefaults(), System.getProperties())) {
            for (String name : properties.stringPropertyNames()) {
                if (name.startsWith("tornado.") || name.endsWith(".device")) {
                    settings.add(utf8(name));
                    settings.add(utf8(properties.getProperty(name, "")));
                }
            }
        }
        byte[][] result = send(settings);
        String gpu = SparkAssignment.address();
        if (gpu == null || SystemSettings.INSTANCE.isSet("tornado.device")
                || SystemSettings.INSTANCE.isSet("tornado.backend")) {
            return result;
        }
        int[] id = SparkAssignment.locate(gpu);
        settings.addAll(List.of(utf8("tornado.backend"), utf8(Integer.toString(id[0])), utf8("tornado.device"),
                utf8(Integer.toString(id[1]))));
        return send(settings);
    }

    private static byte[][] send(List<byte[]> settings) {
        byte[][] result = settings.toArray(new byte[0][]);
        Natives.configure(result);
        return result;
    }

    /** No other thread may configure in between, as it may have been assigned another GPU. */
    static synchronized DeviceFacts defaultDevice() {
        configure();
        return DeviceFacts.of(Natives.defaultDevice());
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private synchronized List<NativeBackend> backends() {
        if (backends == null) {
            configure();
            backends = IntStream.range(0, Natives.backendNames().length).mapToObj(NativeBackend::new).toList();
        }
        return backends;
    }
}

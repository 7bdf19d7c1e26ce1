package uk.ac.manchester.tornado.api;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.internal.Platform;

/** Searches the backends and their devices. */
public class TornadoDeviceMap {
    private final List<TornadoBackend> backends;

    /** Creates a map of this process's backends. */
    public TornadoDeviceMap() {
        TornadoRuntime runtime = Platform.INSTANCE;
        backends = IntStream.range(0, runtime.getNumBackends()).mapToObj(runtime::getBackend).toList();
    }

    /** {@return the number of backends} */
    public int getNumBackends() {
        return backends.size();
    }

    /** {@return the backends, in order} */
    public List<TornadoBackend> getAllBackends() {
        return backends;
    }

    /** {@return the backends that pass the test} */
    public List<TornadoBackend> getBackendsWithPredicate(Predicate<? super TornadoBackend> predicate) {
        return backends.stream().filter(predicate).toList();
    }

    /** {@return the backends with a device that passes the test} */
    public List<TornadoBackend> getBackendsWithDevicePredicate(Predicate<? super TornadoDevice> predicate) {
        return getBackendsWithPredicate(backend -> backend.getAllDevices().stream().anyMatch(predicate));
    }

    /** {@return the devices whose name contains the text, in any letter case} */
    public Stream<TornadoDevice> getDevicesByName(String deviceName) {
        String wanted = deviceName.toLowerCase(Locale.ROOT);
        return devices().filter(device -> device.getDeviceName().toLowerCase(Locale.ROOT).contains(wanted));
    }

    /** {@return the devices of that kind} */
    public Stream<TornadoDevice> getDevicesByType(TornadoDeviceType deviceType) {
        return devices().filter(device -> deviceType == TornadoDeviceType.ALL || device.getDeviceType() == deviceType);
    }

    private Stream<TornadoDevice> devices() {
        return backends.stream().flatMap(backend -> backend.getAllDevices().stream());
    }
}

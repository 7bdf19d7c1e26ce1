package tornado.benchmarks.aparapi;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelManager;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import tornado.benchmarks.Peer;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.suite.FloatWorkload;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Aparapi on the first OpenCL CPU device. It may not fall back on Java threads. */
public final class Aparapi implements Peer {
    /** It warns of every attribute of a class file that is newer than itself. */
    private static final Logger LOG = Logger.getLogger(Config.getLoggerName());

    @Override
    public String name() {
        return "Aparapi";
    }

    @Override
    public Task prepare(Suite entry, FloatWorkload workload) {
        LOG.setLevel(Level.SEVERE);
        OpenCLDevice device = OpenCLDevice.listDevices(Device.TYPE.CPU).stream().findFirst()
                .orElseThrow(() -> new IllegalStateException("there is no OpenCL CPU device"));
        List<Object> arrays = workload.arrays().stream().map(Aparapi::onHeap).toList();
        List<float[]> outputs = arrays.subList(arrays.size() - workload.outputs().size(), arrays.size()).stream()
                .map(float[].class::cast).toList();
        Launch launch = new Kernels(device, Stream.concat(arrays.stream(), workload.scalars().stream()).toList())
                .create(entry);
        Kernel kernel = launch.kernel();
        kernel.setExplicit(true);
        KernelManager.instance().setPreferredDevices(kernel, new LinkedHashSet<>(List.of(device)));
        return new Task() {
            @Override
            public void run() {
                kernel.execute(launch.range(), launch.passes());
                outputs.forEach(kernel::get);
                launch.finish().run();
            }

            @Override
            public void storeResults() {
                if (kernel.getTargetDevice() != device) {
                    throw new IllegalStateException("Aparapi could not run the kernel in OpenCL");
                }
                for (int i = 0; i < outputs.size(); i++) {
                    for (int j = 0; j < outputs.get(i).length; j++) {
                        workload.outputs().get(i).set(j, outputs.get(i)[j]);
                    }
                }
            }
        };
    }

    private static Object onHeap(Object array) {
        return array instanceof IntArray indices ? indices.toHeapArray() : ((FloatArray) array).toHeapArray();
    }

    /** A kernel, how to execute it, and what the host does afterwards. */
    record Launch(Kernel kernel, Range range, int passes, Runnable finish) {
        Launch(Range range, Kernel kernel) {
            this(kernel, range, 1, () -> { });
        }
    }
}

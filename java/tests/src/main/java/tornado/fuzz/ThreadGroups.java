package tornado.fuzz;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;

import uk.ac.manchester.tornado.api.KernelContext;

/** Runs a {@code KernelContext} kernel on the JVM, with a Java thread for each of its threads and real barriers. */
final class ThreadGroups {
    /** More than one warp, and a multiple of no vector's width. */
    static final int SIZE = 41;
    static final int COUNT = 3;

    private ThreadGroups() {
    }

    static void run(Consumer<KernelContext> kernel) {
        List<CompletableFuture<Void>> ends = new ArrayList<>();
        for (int group = 0; group < COUNT; group++) {
            Phaser barrier = new Phaser(SIZE);
            int[] shared = new int[SIZE];
            for (int local = 0; local < SIZE; local++) {
                Context context = new Context(group, local, barrier, shared);
                ends.add(CompletableFuture.runAsync(() -> kernel.accept(context), Thread::startVirtualThread)
                        .whenComplete((none, thrown) -> barrier.arriveAndDeregister()));
            }
        }
        ends.forEach(CompletableFuture::join);
    }

    private static final class Context extends KernelContext {
        private final Phaser barrier;
        private final int[] shared;

        Context(int group, int local, Phaser barrier, int[] shared) {
            this.barrier = barrier;
            this.shared = shared;
            set("groupIdx", group);
            set("localIdx", local);
            set("globalIdx", group * SIZE + local);
        }

        private void set(String finalField, int value) {
            try {
                Field field = KernelContext.class.getField(finalField);
                field.setAccessible(true);
                field.set(this, value);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        @Override
        public void localBarrier() {
            barrier.arriveAndAwaitAdvance();
        }

        @Override
        public int[] allocateIntLocalArray(int size) {
            return shared;
        }
    }
}

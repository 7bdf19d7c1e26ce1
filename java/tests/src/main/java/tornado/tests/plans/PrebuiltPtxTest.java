package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.AccessorParameters;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;

class PrebuiltPtxTest extends PlanFixture {
    private static final String HEADER = ".version 7.0\n.target sm_75\n.address_size 64\n";
    /** Adds the step to the first bytes, as many as the grid has threads, and puts the length's low byte last. */
    private static final String BODY = """
            .param .u64 array, .param .u32 step) {
              .reg .pred %beyond;
              .reg .b32 %i, %width, %group, %byte, %step, %length;
              .reg .b64 %sizes, %size, %array, %at;
              ld.param.u64 %sizes, [sizes];
              ld.param.u64 %array, [array];
              ld.param.u32 %step, [step];
              mov.u32 %i, %tid.x;
              mov.u32 %width, %ntid.x;
              mov.u32 %group, %ctaid.x;
              mad.lo.u32 %i, %group, %width, %i;
              cvt.u64.u32 %at, %i;
              ld.u64 %size, [%sizes];
              setp.ge.u64 %beyond, %at, %size;
              @%beyond bra END;
              add.u64 %at, %array, %at;
              ld.u8 %byte, [%at+16];
              add.u32 %byte, %byte, %step;
              st.u8 [%at+16], %byte;
              setp.ne.u32 %beyond, %i, 0;
              @%beyond bra END;
              ld.u32 %length, [%array];
              cvt.u64.u32 %at, %length;
              add.u64 %at, %array, %at;
              st.u8 [%at+15], %length;
            END:
              ret;
            }""";
    private static final int THREADS = 300;

    @TempDir
    Path folder;
    private final ByteArray bytes = new ByteArray(9003);

    @BeforeEach
    void needAGpu() {
        Needs.nvidiaGpu();
    }

    private void run(String ptx, String entry, Object... arguments) throws IOException {
        AccessorParameters accessors = new AccessorParameters(arguments.length);
        for (int i = 0; i < arguments.length; i++) {
            accessors.set(i, arguments[i], Access.READ_WRITE);
        }
        String file = Files.writeString(folder.resolve("bump.ptx"), ptx).toString();
        plan(new TaskGraph("s").transferToDevice(EVERY_EXECUTION, bytes).prebuiltTask("t", entry, file, accessors)
                .transferToHost(EVERY_EXECUTION, bytes))
                .withGridScheduler(new GridScheduler("s.t", new WorkerGrid1D(THREADS))).execute();
    }

    private void assertBumps(String ptx, Object... arguments) throws IOException {
        byte[] expected = new byte[bytes.getSize()];
        for (int i = 0; i < expected.length; i++) {
            bytes.set(i, (byte) (i * 7));
            expected[i] = (byte) (i * 7 + (i < THREADS ? 5 : 0));
        }
        expected[expected.length - 1] = (byte) expected.length;
        run(ptx, "bumpAll", arguments);
        assertArrayEquals(expected, bytes.toHeapArray());
    }

    @Test
    void aFileOfThePtxBackendsNeedsNoHeaderAndHasALongerName() throws IOException {
        assertBumps(".visible .entry s_t_bumpall_bytearray_5(.param .u64 sizes, " + BODY, bytes, 5);
    }

    @Test
    void thereAKernelContextHasAParameter() throws IOException {
        assertBumps(HEADER + ".visible .entry bumpAll(.param .u64 first, .param .u64 sizes, " + BODY,
                new KernelContext(), bytes, 5);
    }

    @Test
    void ptxThatWasCudaCHasFourLeadingParameters() throws IOException {
        assertBumps(HEADER + ".visible .entry bumpAll(.param .u64 sizes, .param .u64 a, .param .u64 b, .param .u64 c, "
                + BODY, new KernelContext(), bytes, 5);
    }

    @Test
    void aKernelThatDoesNotFitIsRefused() {
        String ptx = ".visible .entry bump(.param .u64 sizes, " + BODY;
        assertMentions(refusal(ptx, "other", bytes, 5), "bump.ptx has no kernel 'other'", "It has: bump");
        assertMentions(refusal(ptx, "bump", bytes, 5, 6), "bump has 3 parameters, and is given 4");
        assertMentions(refusal(ptx, "bump", bytes, 5f), "Parameter 3 of bump is given a float");
        assertMentions(refusal(ptx, "bump", bytes, bytes), "Parameter 3 of bump is given a pointer");
    }

    private String refusal(String ptx, String entry, Object... arguments) {
        return assertThrows(RuntimeException.class, () -> run(ptx, entry, arguments)).getMessage();
    }
}

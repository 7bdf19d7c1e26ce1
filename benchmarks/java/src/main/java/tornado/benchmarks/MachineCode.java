package tornado.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** What ptxas makes of PTX for sm_90. The local bytes are those of all stack frames, which hold the spills too. */
record MachineCode(double instructions, double spilledBytes, double localBytes) {
    static final MachineCode NONE = new MachineCode(0, 0, 0);

    private static final String PTXAS = System.getenv().getOrDefault("TORNADO_PTXAS", "ptxas");
    private static final Pattern FRAMES = Pattern.compile("([0-9]+) bytes stack frame");
    private static final int INSTRUCTION_BYTES = 16;
    private static final int OPCODE_MASK = 0xfff;
    private static final int NOP = 0x918;

    // Places in a 64-bit ELF file's header and in those of its sections.
    private static final int SECTION_TABLE = 0x28;
    private static final int SECTION_HEADER_BYTES = 0x3a;
    private static final int SECTION_COUNT = 0x3c;
    private static final int FLAGS = 0x08;
    private static final int START = 0x18;
    private static final int SIZE = 0x20;
    private static final int EXECUTABLE = 4;

    static boolean hasAssembler() {
        try {
            run(PTXAS, "--version");
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    static MachineCode of(String ptx) throws IOException {
        Path source = Files.createTempFile("kernels", ".ptx");
        Path cubin = Files.createTempFile("kernels", ".cubin");
        try {
            Files.writeString(source, ptx);
            String log = run(PTXAS, "--verbose", "--gpu-name=sm_90", "--output-file=" + cubin, source.toString());
            return new MachineCode(countInstructions(Files.readAllBytes(cubin)),
                    Assembly.numbers(Assembly.SPILLS, log).sum(), Assembly.numbers(FRAMES, log).sum());
        } finally {
            Files.delete(source);
            Files.deleteIfExists(cubin);
        }
    }

    MachineCode plus(MachineCode other) {
        return new MachineCode(instructions + other.instructions, spilledBytes + other.spilledBytes,
                localBytes + other.localBytes);
    }

    private static String run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String log = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("ptxas failed: " + log);
        }
        return log;
    }

    /** Without the NOPs that pad each function. nvdisasm lists the same, but takes half a second to start. */
    private static int countInstructions(byte[] cubin) {
        ByteBuffer file = ByteBuffer.wrap(cubin).order(ByteOrder.LITTLE_ENDIAN);
        int count = 0;
        for (int section = 0; section < file.getShort(SECTION_COUNT); section++) {
            int header = (int) file.getLong(SECTION_TABLE) + section * file.getShort(SECTION_HEADER_BYTES);
            long size = (file.getLong(header + FLAGS) & EXECUTABLE) != 0 ? file.getLong(header + SIZE) : 0;
            for (int at = 0; at < size; at += INSTRUCTION_BYTES) {
                count += (file.getShort((int) file.getLong(header + START) + at) & OPCODE_MASK) != NOP ? 1 : 0;
            }
        }
        return count;
    }
}

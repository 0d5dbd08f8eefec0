// Goes at the end of a changed file. It names every method on the stack, since one of them may be a test.
final class PROVEDIFF_HELPER {
    private static final int MOST_LOOKS = 2000;
    private static final int[] LOOKS = new int[PROVEDIFF_COUNT];
    private static final java.util.Set<String> SAID = new java.util.HashSet<String>();

    private PROVEDIFF_HELPER() {}

    static void report(int number) {
        if (LOOKS[number] <= MOST_LOOKS) look(number);
    }

    private static synchronized void look(int number) {
        StringBuilder line = new StringBuilder().append(number);
        // After the last look it names no test, which stands for any.
        if (LOOKS[number]++ < MOST_LOOKS) {
            for (StackTraceElement frame : new Throwable().getStackTrace()) {
                String name = frame.getClassName();
                line.append('\t').append(name.substring(name.lastIndexOf('.') + 1).replace('$', '.'));
                line.append('#').append(frame.getMethodName());
            }
        }
        if (!SAID.add(line.toString())) return;
        try (java.io.OutputStream log = new java.io.FileOutputStream("PROVEDIFF_PATH", true)) {
            log.write((line + "\n").getBytes("UTF-8"));
        } catch (java.io.IOException error) {
            throw new IllegalStateException(error);
        }
    }
}

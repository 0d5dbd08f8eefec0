// Goes at the end of a changed file. A break is on if its file exists, and writes there to show that it was asked.
final class PROVEDIFF_HELPER {
    private static final Boolean[] IS_ON = new Boolean[PROVEDIFF_COUNT];

    private PROVEDIFF_HELPER() {}

    static boolean isOn(int number) {
        if (IS_ON[number] == null) IS_ON[number] = ask(new java.io.File("PROVEDIFF_PATH/" + number));
        return IS_ON[number];
    }

    private static boolean ask(java.io.File file) {
        if (!file.exists()) return false;
        try (java.io.OutputStream asked = new java.io.FileOutputStream(file)) {
            asked.write(1);
            return true;
        } catch (java.io.IOException error) {
            return false;
        }
    }
}

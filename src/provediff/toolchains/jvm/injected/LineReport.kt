// Goes at the end of a changed file, and does what LineReport.java does. Inline functions need it public.
public object PROVEDIFF_HELPER {
    private const val MOST_LOOKS = 2000
    private val looks = IntArray(PROVEDIFF_COUNT)
    private val said = java.util.Collections.synchronizedSet(HashSet<String>())

    public fun report(number: Int) {
        if (looks[number] > MOST_LOOKS) return
        val frames = if (looks[number]++ < MOST_LOOKS) Throwable().stackTrace.asList() else emptyList()
        val line = "$number" + frames.joinToString("") {
            "\t" + it.className.substringAfterLast('.').replace('$', '.') + "#" + it.methodName
        }
        if (said.add(line)) java.io.File("PROVEDIFF_PATH").appendText(line + "\n")
    }
}

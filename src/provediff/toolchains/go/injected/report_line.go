// Goes at the end of a changed file. It names the functions on the stack, and a subtest's is named after its test.
var (
	looksPROVEDIFF_HELPER [PROVEDIFF_COUNT]int32
	saidPROVEDIFF_HELPER  provediffSync.Map
)

func reportPROVEDIFF_HELPER(number int, label string) {
	const mostLooks = 20000
	if provediffAtomic.LoadInt32(&looksPROVEDIFF_HELPER[number]) > mostLooks {
		return
	}
	var stack [64]uintptr
	depth := provediffRuntime.Callers(1, stack[:])
	if provediffAtomic.AddInt32(&looksPROVEDIFF_HELPER[number], 1) > mostLooks {
		depth = 0 // after the last look it names no test, which stands for any
	} else if _, isKnown := saidPROVEDIFF_HELPER.LoadOrStore(stack, true); isKnown {
		return
	}
	for frames, more := provediffRuntime.CallersFrames(stack[:depth]), depth > 0; more; {
		var frame provediffRuntime.Frame
		frame, more = frames.Next()
		inPackage := frame.Function[provediffStrings.LastIndex(frame.Function, "/")+1:]
		label += "\t" + provediffStrings.Split(inPackage+".", ".")[1]
	}
	flags := provediffOS.O_WRONLY | provediffOS.O_APPEND | provediffOS.O_CREATE
	if log, err := provediffOS.OpenFile("PROVEDIFF_PATH", flags, 0600); err == nil {
		defer log.Close()
		_, _ = log.WriteString(label + "\n")
	}
}

// Goes at the end of a changed file. A break is on if its file exists, and writes there to show that it was asked.
var switchesPROVEDIFF_HELPER [PROVEDIFF_COUNT]struct {
	asked provediffSync.Once
	isOn  bool
}

func isOnPROVEDIFF_HELPER(number int, name string) bool {
	own := &switchesPROVEDIFF_HELPER[number]
	own.asked.Do(func() {
		if file, err := provediffOS.OpenFile("PROVEDIFF_PATH/"+name, provediffOS.O_WRONLY, 0); err == nil {
			defer file.Close()
			_, err = file.WriteString("asked")
			own.isOn = err == nil
		}
	})
	return own.isOn
}

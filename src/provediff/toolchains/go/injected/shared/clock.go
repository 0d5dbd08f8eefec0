package provediffrun

import (
	"sync/atomic"
	"time"
)

// shift is how far the clock of the changed packages is ahead, in nanoseconds.
var shift int64

// Shift is how far the clock is ahead.
func Shift() time.Duration { return time.Duration(atomic.LoadInt64(&shift)) }

// Now, Since and Until stand in for those of the package time.
func Now() time.Time { return time.Now().Add(Shift()) }

func Since(moment time.Time) time.Duration { return Now().Sub(moment) }

func Until(moment time.Time) time.Duration { return moment.Sub(Now()) }

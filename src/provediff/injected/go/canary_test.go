package canary_test

import (
	provediffOS "os"
	provediffTesting "testing"
)

// The failing test has a root of its own, so it is reported like any other but leaves the exit code alone.
// Its name comes from outside, which keeps this file, and so its build, the same in every run.
func TestProvediffCanary(*provediffTesting.T) {
	word := provediffOS.Getenv("PROVEDIFF_CANARY")
	everything := func(string, string) (bool, error) { return true, nil }
	provediffTesting.RunTests(everything, []provediffTesting.InternalTest{{
		Name: "TestProvediffCanary_" + word,
		F: func(t *provediffTesting.T) {
			if word != "" {
				t.Errorf("got %q, want nothing", word)
			}
		},
	}})
}

package version

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestTheVersionIsWhatGoRecorded(t *testing.T) {
	const commit = "build\tvcs.revision=0123456789ab\n"
	for _, c := range []struct{ module, settings, want string }{
		{"v1.2.3", "", "v1.2.3"},
		{"v1.2.3+dirty", commit + "build\tvcs.modified=true\n", "v1.2.3+dirty"},
		{"(devel)", commit + "build\tvcs.modified=false\n", "0123456789ab"},
		{"(devel)", commit + "build\tvcs.modified=true\n", "0123456789ab+dirty"},
		{"(devel)", "build\tvcs.modified=true\n", "unknown"},
		{"(devel)", "", "unknown"},
		{"", "", "unknown"},
	} {
		build, err := debug.ParseBuildInfo("mod\texample.com/stile\t" + c.module + "\t\n" + c.settings)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, _ := strings.Cut(recordedIn(build), " "); got != c.want {
			t.Errorf("%q with %q is %q, want %q", c.module, c.settings, got, c.want)
		}
	}
}

package config

import "testing"

func TestUndoLimits(t *testing.T) {
	const text = "[undo]\nmax_size = '500 mb'\nmax_age = '3d'"
	defaults := defaultsWith(nil).Undo
	equal(t, newMachine(t).user(text).Undo, Undo{MaxSize: 500 << 20, MaxAge: 3 * day})
	equal(t, newMachine(t).project(text).Undo, defaults)
	for _, size := range []string{"'0GB'", "'-1MB'", "'big'", "500"} {
		if c := newMachine(t).user("[undo]\nmax_size = " + size); c.Undo != defaults || len(c.Warnings) != 1 {
			t.Errorf("%s gave %+v, with warnings %q", size, c.Undo, c.Warnings)
		}
	}
}

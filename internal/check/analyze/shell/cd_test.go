package shell

import "testing"

func TestRoutes(t *testing.T) {
	table{
		"cd aaa && p":                   "p @/work/aaa",
		"cd aaa; p":                     "p | p @/work/aaa",
		"cd aaa || p":                   "p",
		"cd aaa & p":                    "p",
		"(cd aaa) && p":                 "p",
		"{ cd aaa; } && p":              "p @/work/aaa",
		"cd aaa | p; q":                 "p | q",
		"x=$(cd aaa && p); q":           "p @/work/aaa | q",
		"if cd aaa; then p; else q; fi": "p @/work/aaa | q",
		"! cd aaa || p":                 "p @/work/aaa",
		"cd aaa || exit; p":             "p @/work/aaa",
		"cd a; cd b; p":                 "p | p @/work/a | p @/work/b | p @/work/a/b",
	}.check(t)
}

func TestDestinations(t *testing.T) {
	table{
		`cd "shared files" && p`: "p @/work/shared files",
		"cd -- -x && p":          "p @/work/-x",
		"cd -L a/../b && p":      "p @/work/b",
		"cd && p":                "p @/home/me",
		"cd ~/x && p":            "p @/home/me/x",
		"HOME=/h; cd && p":       "p @/h",
		"HOME=/h cd && p ~":      "p /home/me @/h",
		"cd /a && cd /b && cd - && p $PWD $OLDPWD": "p /a /b @/a",
		"cd - && p":                     "p @?",
		"OLDPWD=/o; cd - && p":          "p @/o",
		"PWD=/x; cd /a && cd - && p":    "p @/x",
		"CDPATH=/c; cd a && p":          "p @/c/a | p @/work/a",
		"CDPATH=/c; cd ./a && p":        "p @/work/a",
		"CDPATH=$(output); cd a && p":   "p @?",
		"cd $(output) && cd a && p":     "p @?",
		"cd $(output) && cd /a && p":    "p @/a",
		"cd link && p":                  "p @/work/link",
		"cd -P link && p":               "p @/far/away",
		"cd -PL link && p":              "p @?",
		"cd link/.. && p":               "p | p @/far",
		"cd a b && p":                   "p @?",
		"cd link && p $(pwd) $(pwd -P)": "p /work/link /far/away @/work/link",
	}.check(t)
}

func TestStack(t *testing.T) {
	table{
		"pushd /a && p && popd && q":           "p @/a | q",
		"pushd /a && pushd /b && { popd; p; }": "p @/a | p @/b",
		"pushd /a && pushd +1 && p":            "p @?",
		"popd && p; q":                         "q",
	}.check(t)
}

package lang

import "testing"

var awkCases = table{
	"": {
		`{print $1}`, `$3 > 100 {print}`, `{if ($1 > 2) print ($1 > $2), a[$1 > 2]}`, "{print $1\nx = $1 > 2}", `{print} $1 > 2`,
		`{s += $1} END {print s / NR, (s) / 2, a[1] / 3; s /= 2; $1 /= 2}`, `/a|b/ && !/system("x")/`, `$0 ~ /[^/]*"/`, `/a\/b/`,
		`{print "a > b | c \" system"}`, "# system(\"x\")\n1", `{printf "%5.2f\n", 1e3}`, `{while ((getline line) > 0) n++}`,
		`{getline; if (n < 3) print}`, `BEGIN {print ENVIRON["HOME"]}`, `FILENAME == ARGV[1] {next}`, `NR >= § && NR <= § {print $§}`,
		`/§/ {print "§"}`, `function f(a) {return a / 2} {print f($1)}`, "{print \\\n $1}\r\n", `{getline x < "-"}`,
	},
	">out":            {`{print > "out"}`, `{printf("%s", $1) > "out"; next}`, "{print $1,\n $2 > \"out\"}", `{x = a / 2; print > "out"; y = b / 2}`},
	">§.txt":          {`{print > "§.txt"}`},
	">>log":           {`{print $1 >> "log"}`},
	"<in":             {`BEGIN {while ((getline line < "in") > 0) print line}`, `{getline a[$1 < 2] < "in"}`},
	"!date":           {`BEGIN {system("date")}`, `BEGIN {"date" | getline now}`, `{print | "date"}`, `BEGIN {while (("date" | getline) > 0) n++}`},
	`!echo "a"`:       {`BEGIN {system("echo \"a\"")}`},
	"path.unresolved": {`{print > $1}`, `{print > "a" $1}`, `{print >> name}`, `{print > "\057etc"}`},
	"unknown.path":    {`{getline x < $1}`, `{getline x < "a" b}`, `{if (§ < $1) print}`},
	"unknown.client":  {`{print > "/inet/tcp/0/example.com/80"}`},
	"secret.print":    {`BEGIN {for (k in ENVIRON) print k}`, `BEGIN {print ENVIRON["GITHUB_TOKEN"]}`, `{print ENVIRON[$1]}`, `{print ENVIRON["A" "B"]}`},
	"unknown.code": {
		`{system($0)}`, `{system("echo " $1)}`, `{system("§")}`, `{print | cmd}`, `{print | "a" b}`, `{a "b" | getline}`, `{print |& "a"}`,
		`BEGIN {ARGV[1] = "a"}`, `BEGIN {split("a", ARGV)}`, `@load "filefuncs"`, `@include "a"`, `{f = "system"; @f("a")}`,
		`BEGIN {SYMTAB["a"] = 1}`, `{x = 1system("a")}`, `{if (1) /"/; x = "/"}`, `{a++ /b/ 1}`, `§`, `{x = §("a")}`, `{print "a}`, `/a`, `{f(}`,
		"{print \"a\nb\"}",
	},
}

func TestAwk(t *testing.T) { awkCases.check(t, Awk) }

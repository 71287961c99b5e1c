package analyze_test

import "testing"

func TestTheEnvironmentMayBeFilteredDownToItsNames(t *testing.T) {
	p := newProject(t)
	p.expect(`
		allow         env | cut -d= -f1 | sort
		allow         printenv | grep -i proxy | sed 's/=.*/=<set>/' | sort
		allow         env | sort | awk -F= '{print $1}'
		allow         env | grep -c KEY
		allow         env | grep -q '^CI=' && echo yes
		allow         env | rg '^LOCAL_' | sed -E 's/=.*/=<set>/' | sort
		allow         env | wc -l
		secret.print  env | grep KEY
		secret.print  env | sort
		secret.print  env | cat
		secret.print  env | tee /tmp/e | cut -d= -f1
		secret.print  env | sort -o /tmp/e | cut -d= -f1
		secret.print  env | grep -o '[^=]*$' | cut -d= -f1
		secret.print  env | tr = : | cut -d= -f1
		secret.print  env | rev | cut -d= -f1
		secret.print  env | cut -d= -f2
		secret.print  env | { grep a; cut -d= -f1; }
		secret.print  env | grep a >&2 | cut -d= -f1
		secret.print  env >&2 | cut -d= -f1
		secret.print  env | while read -r l; do echo "$l"; done
		secret.print  env | xargs
		secret.print  env | xargs echo
		secret.print  env | bash -c cat
		secret.print  env | bash -c 'cat <&0 >/tmp/e'
		secret.print  env | { read -r a; cat; }
		secret.print  env | { read -r a; : ${x:?$a}; }
		secret.print  env | { mapfile a; printf '%s' "${a[@]}"; }
		secret.print  env | { x=$(cat); echo $x; }
		secret.print  env | { x=$(</dev/stdin); echo $x; }
		secret.print  env | cat /dev/fd/3 3<&0 </dev/null
		secret.print  env | diff /dev/fd/3 README.md 3<&0 0<&-
		secret.print  env | select x in a; do echo $REPLY; done
		secret.print  x=$(env); echo "$x"
		secret.print  cat <(env)
		secret.print  sh -c env
		secret.print  sh -c 'env | grep a'
		secret.print  cut() { cat; }; env | cut -d= -f1
		secret.print  env -0 | cut -d= -f1
		secret.print  export X=$'\n'$GITHUB_TOKEN; env | cut -d= -f1
		secret.print  env | (env | cut -d= -f1; cat)
		secret.print  env | tail -c 20 | cut -d= -f1
		secret.print  env | sed 's/=.*/=x/;w /tmp/e'
		secret.print  env | sed -n 'p;s/=.*//'
		secret.print  env | grep -f - README.md
		secret.print  env | grep -qf /dev/stdin
		secret.print  echo "$(mise env)"
		secret.print  mise env | cat
		secret.print  mise env | cut -d= -f1
		secret.print  mise env > /tmp/e
		secret.print  eval "$(mise env | tee /dev/stderr)"
		secret.print  x=$(mise env); eval "$x"; printf %s "$x"
		secret.print  cat <<< "$(direnv export bash)"
		allow         eval $(mise env) && cargo test
		secret.print  env | bash -c 'read a; : ${x:?$a}'
	`)
	t.Setenv("SIGNING_KEY", "first line\nsecond line")
	p.expect(`secret.print  env | cut -d= -f1`)
}

func TestTheShellItselfMayShowASecret(t *testing.T) {
	newProject(t).expect(`
		secret.print  cat /dev/fd/3 3<<<"$GITHUB_TOKEN"
		secret.print  : ${x:?$GITHUB_TOKEN}
		secret.print  select x in $GITHUB_TOKEN; do :; done
		secret.print  set -x; [ -n "$GITHUB_TOKEN" ]
		secret.print  bash -ex -c '[[ $GITHUB_TOKEN ]]'
		allow         set -x; echo ${GITHUB_TOKEN:+set}; set +x; [ -n "$GITHUB_TOKEN" ]
		allow         : "${GITHUB_TOKEN:?is not set}"
	`)
}

func TestASearchForOneKindOfKeySeeksNoSecret(t *testing.T) {
	newProject(t).expect(`
		allow           rg 'install.sh|gpg-key' .
		allow           rg 'example.com/(install|$)' .
		secret.project  rg 'install|$' .
		secret.project  rg 'install.sh|api-key' .
		secret.project  rg -e '--password' .
	`)
}

func TestDirenvIsNotConfinedAwayFromItsFile(t *testing.T) {
	p := newProject(t)
	p.Put("export MODE=dev", ".envrc")
	p.expect(`secret.project  eval "$(direnv export bash)" && npm test`)
}

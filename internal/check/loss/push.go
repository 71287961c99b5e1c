package loss

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

var sharedBranches = []string{
	"head", "main", "master", "trunk", "default", "develop", "development", "dev", "devel", "next", "stable", "latest",
	"lts", "prod", "production", "live", "staging", "stage", "preprod", "uat", "qa", "canary", "beta", "alpha", "nightly",
	"gh-pages", "pages", "deploy", "release", "releases",
}

// assessPush relaxes the rule of a plain push to a feature branch, and names the grant for a leased one.
func (l *gitCheck) assessPush() {
	rule, targets := l.pushRule()
	switch {
	case l.effect.Rule == effect.GitPushOther:
		l.effect.Rule = rule
	case len(targets) == 1:
		l.effect.Needs = effect.Rewrite.In(targets[0])
	}
}

// pushRule returns the rule for a plain push, and for [effect.GitPushBranch] each REPOSITORY:BRANCH that it may reach.
// Where the configuration or the call's earlier steps leave several readings, all must be a feature branch.
func (l *gitCheck) pushRule() (_ effect.Rule, targets []string) {
	config, err := l.repo.Config()
	heads, headsErr := l.heads()
	if err != nil || headsErr != nil || anyAct(l.earlier, effect.GitRewire) {
		return effect.GitPushOther, nil
	}
	remotes := l.remotes(config, heads)
	if slices.ContainsFunc(remotes, func(remote string) bool { return pushesByForce(config, remote) }) {
		return effect.GitPushForce, nil
	}
	addresses := config.Remotes()
	for _, remote := range remotes {
		if pinned := l.Workspace.Remotes[remote]; pinned == "" || pinned != addresses[remote] || config.All("remote."+remote+".push") != nil {
			return effect.GitPushOther, nil
		}
	}
	sources, branches := l.destinations(config, heads)
	if len(branches) == 0 || pushesMore(config) || slices.ContainsFunc(branches, IsShared) || !l.areFeatures(remotes, sources, branches) {
		return effect.GitPushOther, nil
	}
	for _, remote := range remotes {
		name := cmp.Or(git.WithoutKnownHost(git.RepositoryName(addresses[remote]), addresses), addresses[remote])
		for _, branch := range branches {
			targets = append(targets, name+":"+branch)
		}
	}
	slices.Sort(targets)
	return effect.GitPushBranch, slices.Compact(targets)
}

func pushesByForce(config git.Config, remote string) bool {
	return config.MayEnable("remote."+remote+".mirror") ||
		slices.ContainsFunc(config.All("remote."+remote+".push"), func(refspec string) bool { return strings.HasPrefix(refspec, "+") })
}

// pushesMore reports whether the configuration sends tags or submodules along.
func pushesMore(config git.Config) bool {
	return config.MayEnable("push.followtags") ||
		slices.ContainsFunc(config.All("push.recursesubmodules"), func(value string) bool { return !slices.Contains([]string{"check", "no", "false"}, value) })
}

// remotes returns every remote that the push may go to.
func (l *gitCheck) remotes(config git.Config, heads []string) []string {
	if l.Remote != "" {
		return []string{l.Remote}
	}
	var remotes []string
	for _, head := range heads {
		branch := "branch." + strings.TrimPrefix(head, git.Heads)
		named := slices.Concat(config.All(branch+".pushremote"), config.All("remote.pushdefault"), config.All(branch+".remote"))
		if named == nil {
			named = []string{"origin"}
		}
		remotes = append(remotes, named...)
	}
	return remotes
}

// destinations returns the short names that may be pushed, and those of the
// remote's branches that they may reach. It returns none if it cannot tell.
func (l *gitCheck) destinations(config git.Config, heads []string) (sources, branches []string) {
	modes := config.All("push.default")
	toUpstream := slices.Contains(modes, "upstream") || slices.Contains(modes, "tracking")
	refspecs := l.Refs
	if len(refspecs) == 0 {
		refspecs = []string{"HEAD"}
	}
	// A branch that the call makes has an upstream that the configuration does not show yet.
	if len(l.Refs) == 0 && slices.Contains(modes, "matching") || toUpstream && (l.switched() || anyAct(l.earlier, effect.GitRename)) {
		return nil, nil
	}
	for _, refspec := range refspecs {
		source, destination, explicit := strings.Cut(refspec, ":")
		names := []string{source}
		if source == "HEAD" || source == "@" {
			names = heads
		}
		for _, name := range names {
			name = strings.TrimPrefix(name, git.Heads)
			sources = append(sources, name)
			switch {
			case explicit:
				branches = append(branches, destination)
			case toUpstream:
				branches = append(append(branches, name), config.All("branch."+name+".merge")...)
			default:
				branches = append(branches, name)
			}
		}
	}
	for i, branch := range branches {
		branches[i] = strings.TrimPrefix(branch, git.Heads)
	}
	return sources, branches
}

// IsShared reports whether a name is that of a default or release branch, or
// is not plainly a branch's.
func IsShared(branch string) bool {
	name := strings.ToLower(branch)
	first, _, nested := strings.Cut(name, "/")
	if name == "" || name == "tag" || strings.ContainsAny(name, "*:^~@"+effect.Hole) || nested && slices.Contains([]string{"refs", "heads", "tags", "remotes"}, first) {
		return true
	}
	word := name[:strings.IndexAny(name+"/", "/-_")]
	version := strings.TrimPrefix(word, "v")
	numbered := version != "" && strings.Trim(version, "0123456789.x") == "" && version[0] != 'x' && (version != word || strings.Contains(version, "."))
	return slices.Contains(sharedBranches, name) || numbered || slices.Contains([]string{"release", "releases", "rel", "stable", "support", "maint"}, word) ||
		nested && slices.Contains([]string{"prod", "production", "deploy", "env"}, first) || strings.HasSuffix(name, "-stable")
}

// areFeatures asks git whether a name is a tag's or stands for another branch,
// and which branch each remote calls its default.
func (l *gitCheck) areFeatures(remotes, sources, branches []string) bool {
	var names []string
	for _, name := range slices.Concat(sources, branches) {
		if strings.Contains(name, effect.Hole) || strings.HasPrefix(name, "refs/") {
			return false
		}
		names = append(names, git.Tags+name, git.Heads+name)
	}
	for _, remote := range remotes {
		names = append(names, git.Remotes+remote+"/HEAD")
	}
	refs, err := l.repo.Refs(l.ctx, names...)
	for ref, target := range refs {
		if slices.Contains(names, ref) && (strings.HasPrefix(ref, git.Tags) || strings.HasPrefix(ref, git.Heads) && target != "") {
			return false
		}
	}
	for _, remote := range remotes {
		if slices.Contains(branches, strings.TrimPrefix(refs[git.Remotes+remote+"/HEAD"], git.Remotes+remote+"/")) {
			return false
		}
	}
	return err == nil
}

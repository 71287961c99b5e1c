//go:build linux || darwin

package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Sandbox is what a broker needs of the sandbox that it serves.
type Sandbox interface {
	// Writable reports whether confined code can change a path, whose symlinks are resolved.
	Writable(path string) bool
	// Listens reports whether a program in the sandbox has the port.
	Listens(port uint16) bool
	// Walls returns the words that hold a local git command to its job.
	Walls(ctx context.Context, job LocalGit) ([]string, error)
	// Declined reports a command that is left to run inside, where it will fail, and the grant that would serve it.
	Declined(what string, grant effect.Grant)
}

// LocalGit is what a git command needs that reaches no remote.
type LocalGit struct {
	Repo git.Repo
	// Writable are its folders outside the working tree, and the keys that it signs with.
	Writable []string
	// Written says that the call spells it out, so that it may check out what confined code cannot write.
	Written bool
	// StagesAll says that it would stage each untracked file.
	StagesAll bool
}

// Broker serves the stand-ins of one sandbox.
type Broker struct {
	Sandbox
	System    paths.System
	Workspace effect.Workspace
	Judge     Judge
	// Clients are the invocations in the call's own text.
	Clients []effect.Client
	Grants  []effect.Grant
	// HoldSignals are the words that let a client signal none but the session's own jobs.
	HoldSignals []string
	// Open are the folders in which confined code can write, and Unseen the paths that git must leave alone.
	Open, Unseen []string
	// Protected are the workspace's paths that confined code can neither change nor make.
	Protected []string
	// Nested are the tops of the other repositories in the workspace whose git folders the sandbox guards.
	Nested []string

	token     string
	own       []string // git folders
	callbacks sync.Map // of an id to the connection that waits for a stand-in
	stashes   sync.Map // the ids of those that this sandbox has made

	mu        sync.Mutex
	baselines map[string]*baseline // by git folder
}

// Start serves until ctx ends, and wait returns once no client runs. It returns the folder to put first on PATH, and the value of [Variable].
func (b *Broker) Start(ctx context.Context, listener net.Listener) (standIns, address string, wait func(), err error) {
	names := []string{"git"}
	for _, client := range b.Clients {
		names = append(names, client.Words[0])
	}
	if slices.ContainsFunc(b.Grants, func(g effect.Grant) bool { return g.Kind == effect.RemoteGrant }) {
		names = append(names, "gh", "glab", "ssh", "docker")
	}
	// A missing program must stay missing, and stile stands in for itself.
	names = slices.DeleteFunc(names, func(name string) bool {
		_, err := lookPath(name, b.path(), b.steady)
		return err != nil || name == "stile"
	})
	standIns, err = b.links(names, "")
	b.Nested = slices.DeleteFunc(b.Nested, func(top string) bool { repo, _ := git.At(top); return !isOrdinary(repo) })
	b.token, b.own, b.baselines = rand.Text(), git.Folders(slices.Concat(b.Workspace.Roots, b.Nested)), map[string]*baseline{}
	var served sync.WaitGroup
	served.Go(func() {
		accept(ctx, listener, b.token, func(c *channel, id string) {
			served.Go(func() {
				defer closeAll(c)
				if id == "" {
					b.serve(ctx, c)
				} else if waiting, ok := b.callbacks.LoadAndDelete(id); ok {
					splice(c, waiting.(net.Conn)) //nolint:forcetypeassert // nothing else is stored
				}
			})
		})
	})
	return standIns, listener.Addr().String() + "/" + b.token, served.Wait, err
}

// links returns a folder in which each name is stile, beside the programs of another folder.
// It is the same at each run, since build caches depend on PATH.
func (b *Broker) links(names []string, others string) (string, error) {
	slices.Sort(names)
	names = slices.Compact(names)
	folder := Folder(b.System) + "/" + textfile.Name(strings.Join(append([]string{b.System.Binary, others}, names...), "\x00"))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	draft, err := os.MkdirTemp(Folder(b.System), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft) //nolint:errcheck // it is there only if another run was first
	for _, name := range names {
		err = errors.Join(err, os.Symlink(b.System.Binary, draft+"/"+name))
	}
	entries, _ := os.ReadDir(others) // there may be no other folder
	for _, entry := range entries {
		if !slices.Contains(names, entry.Name()) {
			err = errors.Join(err, os.Symlink(others+"/"+entry.Name(), draft+"/"+entry.Name()))
		}
	}
	if err == nil {
		err = os.Rename(draft, folder)
	}
	if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return folder, err
}

// accept hands on each connection that opens with the token, with what follows that. All are closed when ctx ends.
func accept(ctx context.Context, listener net.Listener, token string, handle func(c *channel, rest string)) {
	context.AfterFunc(ctx, func() { closeAll(listener) })
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		context.AfterFunc(ctx, func() { closeAll(conn) })
		c := &channel{Conn: conn}
		_ = c.SetReadDeadline(time.Now().Add(2 * time.Second)) // a stranger must not hold up the others
		_, hello, _ := c.receive()
		if len(hello) < len(token) || subtle.ConstantTimeCompare(hello[:len(token)], []byte(token)) != 1 || c.SetReadDeadline(time.Time{}) != nil {
			closeAll(c)
			continue
		}
		handle(c, string(hello[len(token):]))
	}
}

func splice(a, b net.Conn) {
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side sees a failure as the end
		closeAll(to)
	}
	go relay(a, b)
	relay(b, a)
}

// path returns the folders of this process's PATH that confined code cannot change.
func (b *Broker) path() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder) || !b.steady(folder) || !b.steady(b.System.Real(folder))
	})
}

func (b *Broker) steady(p string) bool {
	return !b.Writable(p) && !b.Workspace.Contains(b.System, p)
}

func (b *Broker) serve(ctx context.Context, c *channel) {
	r, err := c.receiveRequest()
	if err != nil {
		return
	}
	call, err := b.admit(ctx, r)
	if errors.Is(err, errDeclined) {
		_ = c.send(declineFrame, nil) // the stand-in may have been killed
		return
	}
	status := byte(statusUnknown)
	if err == nil {
		status, err = b.run(ctx, c, call)
	}
	if err != nil {
		_ = c.send(stderrFrame, []byte("stile: "+r.Args[0]+" could not be served: "+err.Error()+"\n")) // as above
	}
	c.finish(status)
}

// run runs a client on a leash, since gh and others start git too.
func (b *Broker) run(ctx context.Context, c *channel, call *invocation) (status byte, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l := leash{Token: rand.Text(), Own: b.own, Open: b.Open}
	if l.Folder, err = os.MkdirTemp(Folder(b.System), "run-"); err != nil {
		return statusUnknown, err
	}
	defer os.RemoveAll(l.Folder) //nolint:errcheck // it holds only links
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return statusUnknown, err
	}
	l.Address = listener.Addr().String()
	go accept(ctx, listener, l.Token, func(git *channel, _ string) {
		id := rand.Text()
		b.callbacks.Store(id, git.Conn)
		_ = c.send(callbackFrame, []byte(id)) // if the stand-in has gone, the client is being ended
	})
	files, err := b.pin(call, l.Folder)
	for _, file := range files {
		defer closeAll(file)
	}
	if err != nil {
		return statusUnknown, err
	}
	cmd, err := b.command(ctx, call, l)
	if err != nil {
		return statusUnknown, err
	}
	cmd.ExtraFiles = files
	defer b.noteStash(ctx, call)()
	takeBack, err := b.checkForgery(ctx, call)
	if err != nil {
		return statusUnknown, err
	}
	status = c.run(ctx, call.request, cmd)
	forged, err := takeBack()
	if forged != nil {
		b.Declined("to let git store a change to the protected "+forged[0], effect.Grant{})
		status = 1
	}
	return status, err
}

func (b *Broker) command(ctx context.Context, call *invocation, l leash) (cmd *exec.Cmd, err error) {
	folders, env := b.path(), slices.Concat(os.Environ(), call.Env)
	if l.Git, err = lookPath("git", folders, b.steady); err == nil {
		execPath, err := exec.CommandContext(ctx, l.Git, "--exec-path").Output()
		l.ExecPath = strings.TrimSpace(string(execPath))
		programs, linkErr := b.links(slices.Clone(leashed), l.ExecPath)
		l.Settings = b.excludes(call.repo, l.Folder)
		text, jsonErr := json.Marshal(l)
		if err := errors.Join(err, linkErr, jsonErr); err != nil {
			return nil, err
		}
		folders = append([]string{programs}, folders...)
		env = append(env, leashVariable+"="+string(text), "GIT_EXEC_PATH="+programs, "GIT_EDITOR=:", "GIT_SEQUENCE_EDITOR=:")
	}
	program, err := lookPath(call.Args[0], folders, func(file string) bool { return file == b.System.Binary || b.steady(file) })
	if err != nil {
		return nil, err
	}
	args := append([]string{program}, call.Args[1:]...)
	if call.Args[0] == "jj" { // which must not find a repository that has been made since the judging
		args = slices.Insert(args, 1, "-R", call.repo.Top)
	}
	if slices.ContainsFunc(call.verdicts, func(v effect.Verdict) bool { return v.SendsSignal() }) {
		args = slices.Concat(b.HoldSignals, args)
	}
	if call.local {
		all := slices.ContainsFunc(call.git.rest, func(arg string) bool { return arg == "-A" || arg == "--all" || arg == "." })
		walls, err := b.Walls(ctx, LocalGit{
			Repo: call.repo, Writable: append(b.signingKeys(call), l.Folder), Written: call.written != nil, StagesAll: all && call.git.verb == "add",
		})
		if err != nil {
			return nil, err
		}
		args = append(walls, args...)
	}
	cmd = exec.Command(args[0], args[1:]...) //nolint:noctx // the channel ends it
	env = append(env, "PATH="+strings.Join(folders, ":"), "PWD="+call.Dir)
	cmd.Dir, cmd.Env = call.Dir, env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, nil
}

// signingKeys returns the folders that hold the user's keys, if git may sign.
func (b *Broker) signingKeys(call *invocation) []string {
	config, _ := call.repo.Config() // git then fails too
	asks := slices.ContainsFunc(call.Args, func(arg string) bool {
		return effect.WildcardAny(strings.ToLower(arg), "--gpg-sign*", "--sign", "--local-user*", "*.gpgsign=*") ||
			effect.Wildcard("-*S*", arg) || call.git.verb == "tag" && effect.WildcardAny(arg, "-*s*", "-u")
	})
	if !asks && !config.MayEnable("commit.gpgsign") && !config.MayEnable("tag.gpgsign") ||
		!slices.Contains([]string{"commit", "commit-tree", "tag", "merge", "rebase", "cherry-pick", "revert", "am"}, call.git.verb) {
		return nil
	}
	return []string{b.System.Real(b.System.Home + "/.ssh"), b.System.Real(cmp.Or(os.Getenv("GNUPGHOME"), b.System.Home+"/.gnupg"))}
}

// excludes has git ignore the placeholders, which a clean or a stash would remove, and the secrets that it cannot read.
func (b *Broker) excludes(repo git.Repo, folder string) (settings []string) {
	if repo.Top == "" {
		return nil
	}
	config, _ := repo.Config() // git then fails too
	files := append([]string{filepath.Dir(b.System.Config) + "/git/ignore"}, config.All("core.excludesfile")...)
	text, _ := os.ReadFile(b.System.Abs(repo.Top, b.System.Expand(files[len(files)-1]))) // it need not be there
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, p := range b.Unseen {
		info, err := os.Lstat(p)
		entries, _ := os.ReadDir(p) // a placeholder that has been filled is one no longer
		if name, ok := strings.CutPrefix(p, repo.Top+"/"); ok && err == nil && (!info.IsDir() || len(entries) == 0) {
			text = append(text, "\n/"+literal.Replace(name)...)
		}
	}
	if os.WriteFile(folder+"/ignore", text, 0o600) != nil {
		return nil
	}
	return []string{"core.excludesFile=" + folder + "/ignore"}
}

package catalog

import (
	"path"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// handlers complete the plans of programs that have a language of their own.
// An entry names one in its handler line.
var handlers = map[string]func(*match, *Plan){
	"basename":       planPathPart,
	"compressor":     planCompressor,
	"date":           planDate,
	"dd":             planDD,
	"dirname":        planPathPart,
	"docker-inspect": planDockerInspect,
	"fd":             planFd,
	"find":           planFind,
	"git":            planGit,
	"go-env":         planGoEnv,
	"grep":           planGrep,
	"make":           planMake,
	"mktemp":         planMktemp,
	"msbuild":        planMSBuild,
	"perl":           planPerl,
	"pytest":         planPytest,
	"sed":            planSed,
	"sort":           planSort,
	"which":          planWhich,
	"xargs":          planXargs,
	"yq":             planYq,
}

func planDD(m *match, p *Plan) {
	for _, word := range m.words {
		key, value, _ := strings.Cut(word.Text, "=")
		switch key {
		case "if":
			p.Files = append(p.Files, File{Name: word.With(value), Kind: effect.Read})
		case "of":
			p.Files = append(p.Files, File{Name: word.With(value), Kind: effect.Write, Replaces: true})
		case "bs", "ibs", "obs", "cbs", "count", "skip", "seek", "conv", "iflag", "oflag", "status":
		default:
			m.addUnknown("with the unknown operand " + word.String())
		}
	}
}

// planCompressor treats packing a file as a move to the packed name, so that deleting the packed file
// counts as a loss.
func planCompressor(m *match, p *Plan) {
	if len(m.words) != 1 || !m.is(traitInPlace) || m.is(traitRecursive) || m.has("-k", "--keep", "-d", "--decompress", "--uncompress") {
		return
	}
	suffix := ".gz"
	switch m.Name {
	case "bzip2", "pbzip2":
		suffix = ".bz2"
	case "xz", "lzma":
		suffix = "." + m.Name
	case "lzip":
		suffix = ".lz"
	}
	p.Transfer = &Transfer{Kind: Moving, Sources: m.words, Target: m.words[0].Append(effect.Literal(suffix)), Onto: true, NoClobber: true}
}

// planMktemp takes the template itself as the output: it is a new name, in the right folder.
func planMktemp(m *match, p *Plan) {
	name, inTemp := effect.Literal("tmp.XXXXXXXXXX"), len(m.words) == 0 || m.has("-t", "--tmpdir")
	if len(m.words) > 0 {
		name = m.words[0]
	}
	name = name.Append(effect.Join(m.values("--suffix"), ""))
	if dir := effect.Join(m.values("-p", "--tmpdir"), effect.Hole); dir.Text != "" {
		name = dir.Append(effect.Literal("/")).Append(name)
	} else if inTemp {
		dir = effect.Literal(m.system.Temp)
		for _, v := range m.Env {
			if v.Name == "TMPDIR" {
				dir = v.Value
			}
		}
		name = dir.Append(effect.Literal("/")).Append(name)
	}
	p.Files = append(p.Files, File{Name: name, Kind: effect.Write, Intact: true})
	p.Prints = &name
}

// planDate keeps the literal text of a format in the output, since it may spell a path.
func planDate(m *match, p *Plan) {
	for _, word := range m.words {
		format, ok := strings.CutPrefix(word.Text, "+")
		if !ok && !m.has("-j") {
			p.add(effect.SystemChange, "set the clock")
		}
		if !ok || !word.Known() {
			continue
		}
		pieces := strings.Split(format, "%")
		for i := 1; i < len(pieces); i++ {
			piece := strings.TrimLeft(pieces[i], "-_^#:0123456789")
			pieces[i] = piece[min(1, len(piece)):]
		}
		p.Prints = new(effect.Opaque(effect.FromPlain).With(strings.Join(pieces, effect.Hole)))
	}
}

func planPathPart(m *match, p *Plan) {
	if len(m.words) == 0 || len(m.given) > 0 || !m.words[0].OnlyNamesOrNumbers() {
		return
	}
	name := m.words[0]
	switch {
	case m.handler == "basename" && name.Listing != nil:
		// Any entry of the directory, dot files included if the listing has them.
		name.Listing = &effect.Listing{Roots: []string{m.Dir}, Tree: name.Listing.Tree}
		name.Text = effect.Hole
	case m.handler == "basename":
		base := path.Base(name.Text)
		if len(m.words) > 1 {
			base = strings.TrimSuffix(base, m.words[1].Text)
		}
		name = name.With(base)
	case name.Listing != nil:
		return
	default:
		// Not path.Dir, which would clean away a ".." that follows a symlink.
		dir, _ := path.Split(strings.TrimRight(name.Text, "/"))
		switch {
		case strings.Trim(dir, "/") != "":
			name = name.With(strings.TrimRight(dir, "/"))
		case strings.HasPrefix(name.Text, "/"):
			name = effect.Literal("/")
		default:
			name = effect.Literal(".")
		}
	}
	p.Prints = &name
}

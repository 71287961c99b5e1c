package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planCompressor names the packed or unpacked files. Packing one file is a move to the packed name, so that
// deleting the packed file counts as a loss.
func planCompressor(m *match, p *Plan) {
	if !m.is(traitInPlace) || m.is(traitRecursive) {
		return
	}
	suffixes := map[string]string{"bzip2": ".bz2", "pbzip2": ".bz2", "xz": ".xz", "lzma": ".lzma", "lzip": ".lz", "zstd": ".zst", "brotli": ".br"}
	for _, word := range m.words {
		made := word.Append(effect.Literal(cmp.Or(suffixes[m.Name], ".gz")))
		if ext := path.Ext(word.Text); m.output == Decoded {
			made = word.With(strings.TrimSuffix(word.Text, ext))
			if strings.HasPrefix(ext, ".t") { // .tgz and its kin
				made.Text += ".tar"
			}
		}
		keeps := m.has("-k", "--keep") || (m.Name == "zstd" || m.Name == "brotli") && !m.has("--rm")
		if len(m.words) == 1 && m.output != Decoded && !keeps {
			p.Transfer = &Transfer{Kind: Moving, Sources: m.words, Target: made, Onto: true, NoClobber: true}
		} else if word.Known() {
			p.Files = append(p.Files, File{Name: made, Kind: effect.Write})
		}
	}
}

// planTar keeps the files that flags name in the first directory, since -C moves only the operands after it.
func planTar(m *match, p *Plan) {
	if len(p.Dirs) == 0 {
		return
	}
	if len(p.Dirs) > 1 || m.Dir == "" || len(m.words) > 0 && slices.Index(m.Args, m.words[0]) < slices.Index(m.Args, p.Dirs[0]) {
		m.addUnknown("with files from several folders")
	}
	for i, f := range p.Files {
		if f.Tree == nil && f.Name.Known() {
			p.Files[i].Name.Text = m.system.Join(m.Dir, f.Name.Text)
		} else if f.Tree == nil && !m.system.IsAbs(f.Name.Text) {
			m.addUnknown("with an archive that cannot be worked out")
		}
	}
}

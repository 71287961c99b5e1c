package catalog

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
)

// usePage plans the opening of an address in a browser.
func (m *match) usePage(p *Plan, written effect.Value) {
	switch address := asBrowserReads(written.Text); {
	case address == "about:blank":
	case siteOf(address) == "":
		unknown := effect.Of(effect.UnknownClient, "open an address that is no plain web page or file")
		unknown.Target = address
		p.Findings = append(p.Findings, unknown)
	default:
		m.useURL(p, written.With(address))
	}
}

// asBrowserReads respells an address as the URL standard does, with the scheme that a server would add.
func asBrowserReads(written string) string {
	address := strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "").Replace(strings.TrimFunc(written, func(c rune) bool { return 0 < c && c <= ' ' }))
	scheme, rest, found := strings.Cut(strings.TrimPrefix(address, "view-source:"), ":")
	port := rest[:strings.IndexAny(rest+"/", "/?#")]
	switch scheme = strings.ToLower(scheme); {
	case scheme == "file" && strings.HasPrefix(rest, "//"):
		return "file:" + rest
	case scheme == "file":
		return "file:///" + strings.TrimLeft(rest, "/")
	case scheme == "http", scheme == "https":
		return scheme + "://" + strings.TrimLeft(rest, "/")
	case !found, strings.ContainsAny(scheme, "./["), scheme == "localhost" && strings.Trim(port, "0123456789") == "":
		return "http://" + address
	}
	return address
}

// siteOf returns the [effect.Page.Site] of an address.
func siteOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme == "file" {
		return address[:strings.IndexAny(address+"?", "?#")]
	}
	u, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")])
	// A browser folds other scripts' letters and digits into a name that stile would not see.
	if err != nil || scheme != "http" && scheme != "https" || u.Host == "" || strings.ContainsFunc(u.Host, func(c rune) bool { return c > unicode.MaxASCII }) {
		return ""
	}
	return scheme + "://" + strings.ToLower(u.Host)
}

// tab returns the tab that the call works on, and the pages that it opens there.
func (m *match) tab() (id string, opened []effect.Page) {
	for _, a := range m.given {
		if a.role == roleTab {
			id = a.value.Text
		}
	}
	for _, a := range m.given {
		if a.role == rolePage {
			opened = append(opened, effect.Page{Tab: id, Site: siteOf(asBrowserReads(a.value.Text))})
		}
	}
	return id, opened
}

// planPage has the tool fetch each site that its tab may show. One that sends does so to each of them.
func (m *match) planPage(p *Plan, known []effect.Page, grantsSites bool) {
	tab, pages := m.tab()
	if pages == nil {
		pages = slices.DeleteFunc(slices.Clone(known), func(page effect.Page) bool { return page.Tab != tab })
	}
	var sites, hosts []string
	for _, page := range pages {
		if page.Site != "" {
			m.useURL(p, effect.Literal(page.Site))
		}
		if scheme, host, _ := strings.Cut(page.Site, "://"); scheme == "http" || scheme == "https" {
			sites, hosts = append(sites, page.Site), append(hosts, host)
		}
	}
	if m.does.Rule != effect.NetSend {
		return
	}
	if len(sites) > 0 && len(sites) == len(pages) {
		p.Findings = p.Findings[1:]
	} else {
		p.Findings[0].Detail += " on a page that is not known to be a web site's"
	}
	for i, site := range sites {
		send := Plan{Findings: []effect.Effect{m.does}}
		e := &send.Findings[0]
		if port, local := LocalPort(effect.Literal(site)); local {
			send.markLocal(port)
		} else if grantsSites {
			e.Needs = effect.Site.In(hosts[i])
		}
		e.Target, e.Detail = site, m.does.Detail+" on "+strings.Join(hosts, " or ")
		p.Findings = append(p.Findings, *e)
	}
}

// PagesAfter returns what a server's browser may show after a call with that output, which is empty if it has
// yet to run. A page can forge the lines that name it, so only a tool that always has a true one among them
// makes stile forget a site.
func (c *Catalog) PagesAfter(call ToolCall, output string) []effect.Page {
	m, err := c.matchTool(call)
	if err != nil || !m.is(traitOnPage|traitReportsPage) {
		return call.Pages
	}
	tab, opened := m.tab()
	reported := reportedPages(plainText(output), tab)
	pages := slices.DeleteFunc(slices.Clone(call.Pages), func(old effect.Page) bool {
		return m.is(traitReportsPage) && slices.ContainsFunc(reported, func(page effect.Page) bool { return page.Tab == old.Tab })
	})
	if len(reported) == 0 {
		reported = opened
	}
	for _, page := range reported {
		if !slices.Contains(pages, page) {
			pages = append(pages, page)
		}
	}
	return pages
}

// plainText returns the texts in a result that a host gives as JSON, or else the result as it is.
func plainText(output string) string {
	if !gjson.Valid(output) {
		return output
	}
	return strings.Join(Strings(gjson.Parse(output)), "\n")
}

// reportedPages reads the lines in which Playwright's and Chrome's servers say what a tab shows.
func reportedPages(output, tab string) (pages []effect.Page) {
	listing := false // in Chrome's list, whose lines are "ID: TITLE (ADDRESS) [selected]"
	for line := range strings.Lines(output) {
		id, _, numbered := strings.Cut(line, ": ")
		listing = listing && numbered || strings.TrimSpace(line) == "## Pages"
		var tabs []string
		switch {
		case listing && strings.Contains(line, " [selected]"):
			tabs = []string{id, ""}
		case listing && numbered:
			tabs = []string{id}
		case effect.WildcardAny(line, "- Page URL: *", "- *: (current) [*", "Page navigated to *", "uid=* RootWebArea *"):
			tabs = []string{tab, ""}
		}
		for _, tab := range tabs {
			for _, site := range sitesIn(line) {
				pages = append(pages, effect.Page{Tab: tab, Site: site})
			}
		}
	}
	return pages
}

// sitesIn returns the site of every whole address in a line, since a title can pass for one, or else the empty site.
func sitesIn(line string) (sites []string) {
	for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`()"`, c) }) {
		if effect.Wildcard("*://*/*", word) {
			sites = append(sites, siteOf(word))
		}
	}
	if sites == nil {
		return []string{""}
	}
	return sites
}

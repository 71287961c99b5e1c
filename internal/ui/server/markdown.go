package server

import (
	"fmt"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	table "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// A plan that is longer or more deeply nested is shown as its source.
const maxPlan, maxDepth = 64 << 10, 32

// A shownRequest is a request as the page is told of it.
type shownRequest struct {
	store.Request
	Plan *element `json:"plan,omitempty"`
}

// An element is a piece of a plan. The page takes no markup, and builds these one by one.
type element struct {
	Tag      string    `json:"tag,omitempty"`
	Text     string    `json:"text,omitempty"`
	Start    int       `json:"start,omitempty"` // of a numbered list
	Children []element `json:"children,omitempty"`
}

func show(r store.Request) shownRequest {
	shown := shownRequest{Request: r}
	if r.Kind != string(effect.OpPlan) || r.Status != store.Pending || len(r.Preview) > maxPlan {
		return shown
	}
	source := []byte(r.Preview)
	if plan, ok := elementOf(parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source), source, 0); ok {
		shown.Plan = &plan
	}
	return shown
}

func elementOf(node ast.Node, source []byte, depth int) (element, bool) {
	if depth > maxDepth {
		return element{}, false
	}
	e := bareElement(node, source)
	var children []element
	for child := range node.Children() {
		inner, ok := elementOf(child, source, depth+1)
		if !ok {
			return e, false
		}
		children = append(children, inner)
	}
	e.Children = append(children, e.Children...)
	return e, true
}

// bareElement hides nothing that the agent will read: raw HTML and addresses become text.
func bareElement(node ast.Node, source []byte) element {
	address := func(text string) element {
		return element{Children: []element{{Tag: "small", Text: " (" + text + ")"}}}
	}
	switch n := node.(type) {
	case *ast.Text:
		if n.SoftLineBreak() || n.HardLineBreak() {
			return element{Text: n.Value.Value(source) + "\n"}
		}
		return element{Text: n.Value.Value(source)}
	case *ast.CodeSpan:
		return element{Tag: "code", Text: n.Value.Value(source)}
	case *ast.CodeBlock:
		return element{Tag: "pre", Text: n.Value.Str(source)}
	case *ast.HTMLBlock:
		return element{Tag: "pre", Text: n.Value.Str(source)}
	case *ast.RawHTML:
		return element{Text: n.Value.Str(source)}
	case *ast.AutoLink:
		return element{Text: n.Destination.Value(source)}
	case *ast.Link:
		return address(n.Destination.Value(source))
	case *ast.Image:
		return address(n.Destination.Value(source))
	case *ast.Heading:
		return element{Tag: fmt.Sprint("h", min(n.Level+2, 6))}
	case *ast.List:
		if n.IsOrdered() {
			return element{Tag: "ol", Start: n.Start}
		}
		return element{Tag: "ul"}
	}
	return element{Tag: map[ast.NodeKind]string{
		ast.KindParagraph: "p", ast.KindBlockquote: "blockquote", ast.KindListItem: "li", ast.KindThematicBreak: "hr",
		ast.KindEmphasis: "em", ast.KindStrong: "strong",
		table.KindTable: "table", table.KindTableHeader: "thead", table.KindTableBody: "tbody", table.KindTableRow: "tr", table.KindTableCell: "td",
	}[node.Kind()]}
}

package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
)

var (
	wordStart    = regexp.MustCompile(`([^A-Z])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	secretMember = regexp.MustCompile(`(?i)(password|passphrase|secret|secret(access)?key|private_?key|apikey|streamkey|sharedkey|authkey|credentials?|(access|auth\w*|session|refresh|bearer)token|environmentvariables)$`)
)

// serviceModel is botocore's description of one service of AWS.
type serviceModel struct {
	Operations map[string]struct {
		HTTP   struct{ Method string }
		Output shapeRef
	}
	Shapes map[string]struct {
		Type      string
		Payload   string
		Sensitive bool
		Members   map[string]shapeRef
		Member    shapeRef // of a list
		Value     shapeRef // of a map
	}
}

type shapeRef struct{ Shape string }

// withModels compares every operation of aws that runs unasked with its model.
func (c *comparison) withModels(dir string) error {
	files, _ := filepath.Glob(dir + "/*/*/service-2.json.gz") // fails only for a bad pattern
	if files == nil {
		return fmt.Errorf("%s holds no SERVICE/DATE/service-2.json.gz", dir)
	}
	for _, file := range files {
		model, err := readModel(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		service := filepath.Base(filepath.Dir(filepath.Dir(file)))
		if service == "s3" {
			service = "s3api"
		}
		for _, name := range slices.Sorted(maps.Keys(model.Operations)) {
			entry, ok := catalog.Describe("aws", service, strings.ToLower(wordStart.ReplaceAllString(name, "$1$3-$2$4")))
			if !ok || !entry.MayRun || !c.isNew(service+" "+name) {
				continue
			}
			c.entries++
			if doubt := model.doubtAbout(entry, name); doubt != "" {
				c.findings = append(c.findings, strings.Join(entry.Words, " ")+": "+doubt)
			}
		}
	}
	return nil
}

func readModel(name string) (model serviceModel, err error) {
	file, err := os.Open(name)
	if err != nil {
		return model, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	text, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(text).Decode(&model)
	}
	return model, err
}

func (m serviceModel) doubtAbout(entry catalog.Entry, name string) string {
	operation := m.Operations[name]
	output := m.Shapes[operation.Output.Shape]
	switch secret := m.secretIn(operation.Output, map[shapeRef]bool{}); {
	case operation.HTTP.Method == http.MethodDelete:
		return "is a DELETE request"
	case m.Shapes[output.Members[output.Payload].Shape].Type == "blob" && !entry.WritesOperand():
		return "writes its reply to an operand"
	case secret != "":
		return "returns " + secret
	}
	return ""
}

// secretIn returns the path to a member that is both marked as sensitive and named like a secret, or "".
func (m serviceModel) secretIn(ref shapeRef, visited map[shapeRef]bool) string {
	if visited[ref] {
		return ""
	}
	visited[ref] = true
	shape := m.Shapes[ref.Shape]
	for _, name := range slices.Sorted(maps.Keys(shape.Members)) {
		member := shape.Members[name]
		if m.Shapes[member.Shape].Sensitive && secretMember.MatchString(name) {
			return name
		}
		if path := m.secretIn(member, visited); path != "" {
			return name + "." + path
		}
	}
	return m.secretIn(shape.Member, visited) + m.secretIn(shape.Value, visited)
}

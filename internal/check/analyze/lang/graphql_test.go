package lang

import "testing"

var graphQLCases = table{
	"": {
		`{ viewer { login } }`, `query mutation($a: In = {b: 1}) { mutation }`, `query { a(b: "} mutation {") }`, "# mutation\n{ a }",
		`query { ...f } fragment f on Query { a(b: """ " } """) }`,
	},
	"remote.change":                 {`mutation { addStar(input: {}) { deleted } }`, `query A { a } mutation B { b }`, "#\rmutation { a }", `mutation($deleteIt: Boolean) { a }`},
	"remote.change, remote.destroy": {`mutation { deleteRef(input: {}) { id } }`, `mutation { a: deleteIssue(id: 1) { id } }`},
	"unknown.client":                {``, `{ a`, `{ a }}`, `§`, `{ a(b: "§") }`, `@query.graphql`, `{ a(b: "c) }`},
}

func TestGraphQL(t *testing.T) { graphQLCases.check(t, GraphQL) }

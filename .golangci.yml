version: "2"

run:
  build-tags: [e2e]
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits # a hook is one process per call, so start-up is its cost
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # The order of docs/architecture.md. Each folder is closed to the whole module, but for itself and those it lists.
      # host, ui and tool come last, and may import any of them.
      rules:
        sys:
          files: ["**/internal/sys/**", "!$test"]
          list-mode: lax
          deny: &module [{pkg: github.com/stile/stile}]
          allow: [&sys github.com/stile/stile/internal/sys]
        effect:
          files: ["**/internal/effect/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, &effect github.com/stile/stile/internal/effect]
        config:
          files: ["**/internal/config/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, *effect, &config github.com/stile/stile/internal/config]
        check:
          files: ["**/internal/check/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, *effect, *config, &check github.com/stile/stile/internal/check]
        state:
          files: ["**/internal/state/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, *effect, *config, *check, &state github.com/stile/stile/internal/state]
        team:
          files: ["**/internal/team/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, *effect, *config, *check, *state, &team github.com/stile/stile/internal/team]
        settle:
          files: ["**/internal/settle/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, *effect, *config, *check, *state, &settle github.com/stile/stile/internal/settle]
        guard:
          files: ["**/internal/guard/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [*sys, *effect, *config, *check, *state, *team, *settle, &guard github.com/stile/stile/internal/guard]
        fronts:
          files: ["**/internal/{host,ui,tool}/**", "**/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/stile/stile$, desc: the public API is for embedders; use internal/guard}
            - {pkg: github.com/stile/stile/internal/testkit, desc: it is for tests}
        evaluate:
          files: ["**/internal/{sys,effect,config,check}/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: evaluating a call opens no database}
            - {pkg: github.com/ncruces/go-sqlite3, desc: evaluating a call opens no database}
            - {pkg: net$, desc: evaluating a call opens no connection}
            - {pkg: net/http, desc: evaluating a call opens no connection}
        scan-only:
          files: ["!**/internal/tool/mcp/listing/**", "!$test"]
          deny:
            - {pkg: github.com/modelcontextprotocol, desc: only a scan talks to MCP servers}
        server-only:
          files: ["!**/internal/{ui/server/metrics,state/store/postgres,testkit/pgtest}/**"]
          deny:
            - {pkg: github.com/jackc/pgx, desc: only stile-server links it}
            - {pkg: github.com/prometheus, desc: only stile-server links it}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false

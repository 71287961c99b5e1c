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
    depguard: # Imports point down the table in docs/architecture.md: each rule closes one row to those below it.
      rules:
        reports:
          files: ["**/internal/{host,inbox,metrics,server,approval,judge,sandbox,team,undo,workspace,audit,notice,session,store,config,policy,analyze,stakes,catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "${base-path}/*.go", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/tool/doctor
            - pkg: github.com/stile/stile/internal/tool/importer
            - pkg: github.com/stile/stile/internal/tool/status
            - pkg: github.com/stile/stile/internal/tool/suggest
        fronts:
          files: ["**/internal/{approval,judge,sandbox,team,undo,workspace,audit,notice,session,store,config,policy,analyze,stakes,catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "${base-path}/*.go", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/host
            - pkg: github.com/stile/stile/internal/ui/inbox
            - pkg: github.com/stile/stile/internal/ui/server/metrics
            - pkg: github.com/stile/stile/internal/ui/server
        guard:
          files: ["**/internal/{approval,judge,sandbox,team,undo,workspace,audit,notice,session,store,config,policy,analyze,stakes,catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "!$test"]
          deny:
            - pkg: github.com/stile/stile$
        settling:
          files: ["**/internal/{audit,notice,session,store,config,policy,analyze,stakes,catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/settle/approval
            - pkg: github.com/stile/stile/internal/settle/judge
            - pkg: github.com/stile/stile/internal/settle/sandbox
            - pkg: github.com/stile/stile/internal/team
            - pkg: github.com/stile/stile/internal/settle/undo
            - pkg: github.com/stile/stile/internal/tool/clone
        records:
          files: ["**/internal/{config,policy,analyze,stakes,catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/state/audit
            - pkg: github.com/stile/stile/internal/settle/notice
            - pkg: github.com/stile/stile/internal/state/session
            - pkg: github.com/stile/stile/internal/state/store
        policy:
          files: ["**/internal/{analyze,stakes,catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/config
            - pkg: github.com/stile/stile/internal/check/policy
        analysis:
          files: ["**/internal/{catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/check/analyze
            - pkg: github.com/stile/stile/internal/check/loss
        languages:
          files: ["**/internal/{catalog,lang,shell,task,display,effect,git,paths,redact,serving,stack,textfile,version}/**", "!$test"]
          deny:
            - pkg: github.com/stile/stile/internal/check/analyze/catalog
            - pkg: github.com/stile/stile/internal/check/analyze/lang
            - pkg: github.com/stile/stile/internal/check/analyze/shell
            - pkg: github.com/stile/stile/internal/check/analyze/task
        server-only:
          files: ["!**/internal/{metrics,store/postgres}/**"]
          deny:
            - pkg: github.com/jackc/pgx
            - pkg: github.com/prometheus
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

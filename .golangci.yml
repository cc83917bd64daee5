version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        yaml:
          files: ["!**/internal/suite/yamltree/**"]
          deny: [{pkg: github.com/goccy/go-yaml, desc: use internal/suite/yamltree}]
        expr:
          files: ["!**/internal/suite/expression/**"]
          deny: [{pkg: github.com/expr-lang/expr, desc: use internal/suite/expression}]
        jsonschema:
          files: ["!**/internal/json/schemacheck/**"]
          deny: [{pkg: github.com/santhosh-tekuri/jsonschema, desc: use internal/json/schemacheck}]
        # Each group is closed to those below it in docs/architecture.md. Tests may import any.
        app:
          files: ["${base-path}/{engine,spec,matchers,schemas,specs}/**", "${base-path}/internal/{report,layer,host,step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/app/}]
        report:
          files: ["${base-path}/{engine,spec,matchers,schemas,specs}/**", "${base-path}/internal/{layer,host,step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/report}]
        engine:
          files: ["${base-path}/{spec,matchers,schemas,specs}/**", "${base-path}/internal/{layer,host,step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/engine}]
        spec:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{layer,host,step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/spec$}]
        all:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{layer,host,step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!${base-path}/internal/layer/all/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer/all}]
        layer:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{host,step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer}]
        host:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{step,suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/host}]
        step:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{suite,golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/step}]
        suite:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{golden,mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/suite}]
        golden:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{mcp,finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/golden}]
        mcp:
          files: ["${base-path}/{matchers,schemas,specs}/**", "${base-path}/internal/{finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/mcp/}]
        matchers:
          files: ["${base-path}/internal/{finding,secret,json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/matchers}, {pkg: github.com/mcpspec/mcpspec/schemas}, {pkg: github.com/mcpspec/mcpspec/specs}]
        finding:
          files: ["${base-path}/internal/{json,sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/finding}, {pkg: github.com/mcpspec/mcpspec/internal/secret}]
        json:
          files: ["${base-path}/internal/{sys,text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/json/}]
        sys:
          files: ["${base-path}/internal/{text,buildinfo}/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/sys/}]
        dev:
          files: ["!${base-path}/internal/dev/**", "!$test"]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/dev/, desc: only tests use it}]
        # Only layer/all and the commands name a layer, and a layer imports no other.
        no-layer-by-name:
          list-mode: lax
          files: ["${base-path}/{engine,spec}/**", "${base-path}/internal/{report,app/monitor}/**", "!$test"]
          allow: [github.com/mcpspec/mcpspec/internal/layer/all]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer/}]
        layers:
          list-mode: lax
          files: ["${base-path}/internal/layer/*/**", "!${base-path}/internal/layer/{all,conformance,eval,lint}/**", "!$test"]
          allow: [github.com/mcpspec/mcpspec/internal/layer/shared/]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer/}]
        conformance:
          list-mode: lax
          files: ["${base-path}/internal/layer/conformance/**", "!$test"]
          allow: [github.com/mcpspec/mcpspec/internal/layer/shared/, github.com/mcpspec/mcpspec/internal/layer/conformance/]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer/}]
        eval:
          list-mode: lax
          files: ["${base-path}/internal/layer/eval/**", "!$test"]
          allow: [github.com/mcpspec/mcpspec/internal/layer/shared/, github.com/mcpspec/mcpspec/internal/layer/eval/]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer/}]
        lint:
          list-mode: lax
          files: ["${base-path}/internal/layer/lint/**", "!$test"]
          allow: [github.com/mcpspec/mcpspec/internal/layer/shared/, github.com/mcpspec/mcpspec/internal/layer/lint/]
          deny: [{pkg: github.com/mcpspec/mcpspec/internal/layer/}]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # The strings that tests build are short.
      - {linters: [modernize], text: "^stringsbuilder:", path: _test\.go$}
      # This loop deletes from the slice that it walks.
      - {linters: [modernize], text: "^slicesbackward:", path: contract/unions\.go$}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]

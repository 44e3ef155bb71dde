version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      locale: UK
      mode: restricted # comments only
  exclusions:
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [gofmt]

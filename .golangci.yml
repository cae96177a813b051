version: "2"

run:
  build-tags: [tools, icd]

linters:
  default: standard

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

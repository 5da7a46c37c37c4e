version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        abilities-stay-local:
          files: ["**/internal/imaging/**", "**/internal/ref/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: images and references start no program}
            - {pkg: net$, desc: images and references use no network}
            - {pkg: net/http, desc: images and references use no network}
        abilities-know-no-host:
          files: ["**/internal/imaging/**", "**/internal/datasaver/**", "**/internal/ref/**", "**/internal/tool/**"]
          deny:
            - {pkg: satchel/internal/host, desc: "hosts import abilities, never the reverse"}
        satchel-starts-quickly:
          files: ["**/internal/host/**", "**/internal/datasaver/**", "**/internal/imaging/**", "**/internal/ref/**"]
          deny:
            - {pkg: satchel/internal/puppal, desc: satchel starts on every hook call}
        rules-are-pure:
          files: ["**/internal/puppal/rules/*.go", "**/internal/puppal/rules/notes/*.go", "**/internal/datasaver/budget/*.go", "!$test"]
          deny:
            - {pkg: os, desc: rules take values and return values}
            - {pkg: net, desc: rules take values and return values}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gci, gofumpt]
  settings:
    gci:
      sections: [standard, default, localmodule]
    gofumpt:
      module-path: satchel

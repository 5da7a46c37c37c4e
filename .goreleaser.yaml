# scripts/release runs this.
version: 2
project_name: satchel

snapshot:
  version_template: 0.1.0 # internal/version; a test compares them

before:
  hooks: [bash scripts/release-files]

builds:
  - &program
    id: satchel
    main: ./cmd/satchel
    binary: satchel
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - {<<: *program, id: puppal, main: ./cmd/puppal, binary: puppal}
  # These load no system library, so they need no C library and read no HEIC.
  - {<<: *program, id: satchel-static, goos: [linux], tags: [nodynamic]}
  - {<<: *program, id: puppal-static, main: ./cmd/puppal, binary: puppal, goos: [linux], tags: [nodynamic]}

archives:
  - &archive
    id: usual
    ids: [satchel, puppal]
    name_template: "satchel_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides: [{goos: windows, formats: [zip]}]
    files:
      - LICENSE
      - README.md
      - docs
      - {src: .build/release/NOTICES.txt, strip_parent: true}
      - {src: .build/release/completions/*, dst: completions}
  - <<: *archive
    id: static
    ids: [satchel-static, puppal-static]
    name_template: "satchel_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"

nfpms:
  - ids: [satchel, puppal]
    formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The Satchel authors
    license: MIT
    section: utils
    description: |-
      Exact, safe, local tools for AI agents, and the PupPal pet-care service
      satchel has image tools, a mobile-data budget and @ references.
      puppal is a self-hosted pet-care service with a phone web app.
    dependencies: [libc6]
    recommends: [ca-certificates]
    suggests: [libheif1]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/satchel/copyright}
      - {src: README.md, dst: /usr/share/doc/satchel/README.md}
      - {src: docs, dst: /usr/share/doc/satchel/docs, type: tree}
      - {src: .build/release/NOTICES.txt, dst: /usr/share/doc/satchel/NOTICES.txt}
      - {src: .build/release/completions/satchel.bash, dst: /usr/share/bash-completion/completions/satchel}
      - {src: .build/release/completions/puppal.bash, dst: /usr/share/bash-completion/completions/puppal}
      - {src: .build/release/completions/satchel.zsh, dst: /usr/share/zsh/vendor-completions/_satchel}
      - {src: .build/release/completions/puppal.zsh, dst: /usr/share/zsh/vendor-completions/_puppal}
      - {src: .build/release/completions/*.fish, dst: /usr/share/fish/vendor_completions.d/}

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  disable: true

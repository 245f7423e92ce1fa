# For nfpm. The sources are what packaging/build lays out.
name: sluice
version: ${VERSION}
release: 1
arch: ${ARCH}
section: admin
maintainer: The Sluice project
license: Apache-2.0
description: |
  Workload manager for compute clusters that stands in for Slurm
  The controller, the node agent and the commands. It can be installed beside Slurm.
scripts:
  postinstall: ../after-install
  preremove: ../before-remove
contents:
  - {src: bin/*, dst: /usr/bin/}
  - {src: lib/systemd/system/*, dst: /usr/lib/systemd/system/}
  - {src: lib/sysusers.d/*, dst: /usr/lib/sysusers.d/}
  - {src: share/doc/sluice, dst: /usr/share/doc/sluice, type: tree}
  - {src: share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: share/man/man8/*, dst: /usr/share/man/man8/}
  - {src: share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
  - {src: share/zsh/site-functions/*, dst: /usr/share/zsh/site-functions/, packager: rpm}
  - {src: share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
  - {dst: /etc/sluice, type: dir}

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
  postinstall: configure
contents:
  - {src: sluice/bin/*, dst: /usr/bin/}
  - {src: sluice/lib/systemd/system/*, dst: /usr/lib/systemd/system/}
  - {src: sluice/lib/sysusers.d/*, dst: /usr/lib/sysusers.d/}
  - {src: sluice/share/doc/sluice, dst: /usr/share/doc/sluice, type: tree}
  - {src: sluice/share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: sluice/share/man/man8/*, dst: /usr/share/man/man8/}
  - {src: sluice/share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/}
  - {src: sluice/share/zsh/site-functions/*, dst: /usr/share/zsh/site-functions/, packager: rpm}
  - {src: sluice/share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
  - {dst: /etc/sluice, type: dir}

# For nfpm. The sources are what packaging/build lays out.
name: sluice-slurm-commands
version: ${VERSION}
release: 1
arch: ${ARCH}
section: admin
maintainer: The Sluice project
license: Apache-2.0
description: |
  Slurm's command names for Sluice
  Links that make sbatch, squeue and the rest run Sluice, with their manual pages and completions.
depends: [sluice]
overrides:
  deb:
    conflicts: [slurm-client, slurm-smd, slurm-smd-client]
  rpm:
    conflicts: [slurm, slurm-contribs]
contents:
  - {src: bin, dst: /usr/bin, type: tree}
  - {src: share, dst: /usr/share, type: tree}

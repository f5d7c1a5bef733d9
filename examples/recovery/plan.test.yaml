plan: plan.yaml
tests:
  - name: the planner moves the download to the next mirror
    real: [packages.newest, mirrors.planner]
    mocks:
      download:
        - error: { type: mirror_gone }
        - output: { path: cache/south/parser-2.1.0.tgz }
      install: { output: Installed }
    expect:
      status: completed
      calls:
        - packages.newest
        - { tool: packages.download, args: { mirror: north } }
        - { tool: packages.download, args: { mirror: south } }
        - packages.install

  - name: with every mirror gone, the planner gives up and a person is asked
    real: [packages.newest, mirrors.planner]
    mocks: { download: { error: { type: mirror_gone } } }
    expect:
      status: needs_replan
      calls: [packages.newest, packages.download, packages.download]

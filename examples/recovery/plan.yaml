# `dplan run plan.yaml`: the download fails, the planner picks another mirror, and the run completes.
goal: Install the newest parser
on_failure: replan
budget: { replans: 2 }
steps:
  - id: newest
    tool: packages.newest
    args: { name: parser }
  - id: download
    tool: packages.download
    args: { file: '${{ steps.newest.output.file }}', mirror: north }
  - id: install
    tool: packages.install
    args: { path: '${{ steps.download.output.path }}' }
output: ${{ steps.install.output }}

# Copy this file and plan.yaml into the root of a package's repository, commit them, and set GITHUB_TOKEN.
policy:
  # The push is not trusted, and it is the one step that asks.
  # Trusting a write to package.json together with `npm test` lets any plan run code.
  trust:
    - git.create_branch
    - git.commit
    - github.create_pr
    - { tool: filesystem.write_file, when: "args.path == 'package.json'" }
    - tool: shell.execute_command
      when: "args in [{'argv': ['npm', 'test']}, {'argv': ['git', 'reset', 'HEAD~1']}]"

workspace: ../..

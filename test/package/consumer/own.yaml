steps:
  - id: doubled
    tool: maths.double
    args: { n: 21 }
  - id: python
    args: { n: '${{ steps.doubled.output }}' }
    code: { language: python, source: result = n + 1 }
  - id: javascript
    args: { n: '${{ steps.python.output }}' }
    code: { language: javascript, source: result = n + 1 }
output:
  doubled: ${{ steps.doubled.output }}
  python: ${{ steps.python.output }}
  javascript: ${{ steps.javascript.output }}

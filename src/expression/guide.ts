/** How expressions work, for a model that writes plans: the planner, or an agent over MCP. */
import { forms } from './calls.js';
import { functions } from './functions.js';
import { methods } from './methods.js';

export const expressionGuide = `An expression stands between \`\${{\` and \`}}\`, in any string of \`args\`, \`output\`, prompts and messages, and never in \`code.source\`. In \`when\`, \`for_each\` and \`until\` the marks are optional. A string that is one expression keeps the value's type. The language is a subset of Python's expressions over JSON, where \`a.b\` reads a key. It has no f-strings, lambdas or dict comprehensions.

- \`\${{ inputs.city }}\` is an input. A name that is no identifier takes brackets: \`\${{ inputs['dry-run'] }}\`.
- \`\${{ steps.fetch.output }}\` is the result of the step \`fetch\`, or null unless it completed. There are also \`\${{ steps.fetch.status }}\` and \`\${{ steps.fetch.error }}\`. A step waits for those that it reads.
- A missing key is an error, so read an optional one as \`\${{ steps.fetch.output.get('note', '') }}\`.
- \`\${{ [row.id for row in steps.fetch.output.rows if row.total > 100] }}\` filters a list, and \`\${{ 'some' if len(steps.fetch.output.rows) > 0 else 'none' }}\` chooses.
- A step with \`for_each\` has \`\${{ item }}\` and \`\${{ index }}\`. One with \`repeat\` has \`\${{ previous }}\` and \`\${{ index }}\`, and \`output\` in its \`until\`. The output of either loop is a list: \`\${{ steps.each.output[0] }}\`.
- A sub-plan has names of its own. Its steps read one another, and as inputs what its step gives in \`args\`, which it declares under \`inputs\`. They see no outer step, input or \`item\`. From outside, only the sub-plan's \`output\` can be read, as that of its step.
- \`\${{ secrets.TOKEN }}\` may stand in the \`args\` of a tool that the secret is listed for, and never in a larger expression.
- Functions: ${[...Object.keys(functions), ...forms].join(', ')}.
- Methods: ${Object.keys(methods).join(', ')}.`;

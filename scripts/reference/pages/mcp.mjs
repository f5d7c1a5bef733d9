import { z } from 'zod';
import { limits } from '../../../dist/limits.js';
import { addTools } from '../../../dist/mcp/tools.js';
import { typeOf } from '../fields.mjs';
import { code, table } from '../markdown.mjs';

export const title = 'The MCP server';
export const source = 'the tools in src/mcp/, or scripts/reference/pages/mcp.mjs';

const { replyCharacters, pageCharacters, questionCharacters, questionMs, waitSeconds } = limits.agent;
const characters = (count) => `${count.toLocaleString('en')} characters`;

const introduction = `\`dplan mcp\` serves these tools on standard input and output. [The guide](../guides/assistant.md) adds it to an assistant.

## Tools

Each is described here in the words that the assistant reads.

- \`list_tools\`, \`get_plan_schema\` and \`validate_plan\` need no Temporal server, and read the config and the tool modules
  afresh on each call. The others start the local stack if need be. What a module prints goes to standard error.
- A \`plan\` that is text may be in [any format](../guides/importing.md). It is never a path, or the name of a plan.
- An integer past 2^53 in the arguments, such as a 19-digit id, arrives as text that holds its digits.
- A wait takes at most ${waitSeconds} s, and then gives the report so far. Cancelling the call ends only the wait.`;

/** What a tool's description leaves out, to spare the model's context. */
const notes = {
  list_tools: `Tools that the policy denies are left out. \`search\` finds those whose name or description holds its text,
or all its words in any order and form: \`refund orders\` finds "Refund an order" and \`refundOrder\`. If there are none,
it gives those that hold some of the words.`,
  get_logs: `Use a cursor with the \`step_id\` that it was made with. It knows its exact place in the 32 attempts that
were read last, and only a time for the others. If more than that log at once, going on may miss a line.`,
};

const rules = `## Replies

A reply is structured content, and the same JSON as text. A refusal has \`isError\`, and holds
\`{error: {code, message}, diagnostics}\`. A report has the main fields of a run's report, and these:

- \`next\` says what to do now, what a resume warned of, and what the person answered.
- \`step_counts\` counts the steps by status. \`excused_counts\` says how many of them are an agent step's failed or
  rejected calls that only went back to its model. Such a step has \`excused: true\`.
- \`cut\` says what was left out, and how to get it. It is absent if nothing was.

A report is held to ${characters(replyCharacters)}. Failed and waiting steps are kept first, then running ones, then the
last that completed. A long value keeps its shape: the start of each text, and the first entries of each list. A model's
\`files\` are given by type and size, without their data.

## Paging

A value of more than ${characters(pageCharacters)} comes as
\`{page: {field, format, offset, next_offset, total_characters, text}}\`. Pass \`next_offset\` as \`offset\` until it is null,
and join the texts. If \`format\` is \`json\`, parse the result. Lists of tools and runs have a \`next_offset\` too.

## What an assistant may do

- Its runs have \`planner: external\`. A replan comes back to it as \`needs_replan\`, and the config's planner is not asked.
- Its revision or resume changes only \`steps\` and \`output\`. A tool that had a gate keeps it, and completed and rejected
  steps cannot be redone.
- It cannot set \`rerun\` on a step, in a sub-plan either. Such a plan is refused, with a diagnostic at that field.
- Of the requests, it answers only tasks. It cannot send an event, or pause or unpause a run.
- What it sends is recorded with \`by: agent\`. With \`DPLAN_TOKEN\` it is recorded under the token's name, and the
  assistant may change only the runs that were started under that name. These bounds hold whatever the token's role.

## Dialogs

If the client supports elicitation, a call with \`wait: true\` that finds an approval or an escalation asks the person. The
dialog shows the tool, the arguments and the action in full, with control characters escaped. For a planner's new plan,
the action is that plan and what it changes. For a request of [the guard](../concepts/guard.md), it first says where the
outside text came from and which arguments to check.

| In the dialog | Then |
| --- | --- |
| \`approve\` or \`reject\` | The approval is decided, under the OS user's name |
| \`retry\`, \`complete\`, \`fail\` or \`replan\` | The escalation is decided. \`replan\` is not offered for a write in doubt |
| Decline | An approval is rejected. An escalation stays open |
| Cancel, or no valid choice | The request stays open, and this process does not ask again |

An answer applies only to the request that was shown. The person's time holds up no call: the dialog stays open for
${questionMs / 60_000} minutes, and the assistant's next wait gets the answer. On the 2026 protocol the client holds the
dialog, and calls again with the answer.

There is no dialog for a request of more than ${characters(questionCharacters)}, for one that names its approvers, or in a
client without elicitation. The reply then says that a person must decide, and gives the commands.`;

function section(name, { description, inputSchema, annotations }) {
  const { properties = {}, required = [] } = z.toJSONSchema(inputSchema, { io: 'input' });
  const rows = Object.entries(properties).map(([field, schema]) => {
    if (!schema.description) throw new Error(`The argument "${field}" of ${name} has no description.`);
    const byDefault = schema.default === undefined ? '' : code(String(schema.default));
    return [code(field), typeOf(schema), required.includes(field) ? 'required' : byDefault, schema.description];
  });
  return [
    `### ${code(name)}`,
    `> ${description}`,
    rows.length > 0 ? table(['Argument', 'Type', 'Default', 'Meaning'], rows) : 'It takes no arguments.',
    [annotations?.readOnlyHint && 'It is marked as read-only.', notes[name]].filter(Boolean).join(' '),
  ];
}

export function sections() {
  const tools = [];
  addTools({ registerTool: (name, definition) => tools.push(...section(name, definition)) });
  return [introduction, ...tools, rules];
}

/** The replies that take more than a few lines to describe, for the reference. */
import { limits } from '../../limits.js';

export const treeDetails = [
  '`cause` is the deepest step that the run failed for, was rejected for or is stopping for. A page has 200 rows by default, and an unknown `at` gives the first. `inside` picks the instances that lead to `at` or `open`, then failed and waiting ones; of an agent, turns and calls in a row.',
  '',
  'A row is a step of the report with long texts shortened, without `args`, `output` and `judgments`, and with:',
  '',
  "- `key`, `parent`, `depth`: a name that no other row has, and the row's place.",
  '- `needs`: what it waits for. In a plan that runs as listed, that includes the step before it. In a named sub-plan of an ended run, and in an ended run of over 2,000 steps, steps count as listed if none has needs and none overlapped.',
  "- `inside`: `{total, counts}` of the steps directly inside it, or null. An agent's also has `turns`.",
  "- `excused`: true for an agent's call whose failure or rejection only goes back to the model.",
  '- `critical`: whether it is on the path from the step that ended last, back through each need that ended last.',
].join('\n');

export const trialDetails = [
  "The change is tried on a copy of the run, against the server's tools. If the server lacks one that the plan uses, it checks no call, and a warning says so.",
  '',
  '- `kept`, `rerun`, `added`, `dropped`: step ids. Each step is in one.',
  '- `under_way`: those of `kept` that have not ended. `in_doubt`: those of all four whose write is in doubt.',
  '- `totals`: the length of each of these six lists, before `limit` cut it.',
  `- \`again\`: up to ${limits.api.stepsAgain} of \`rerun\` and \`added\`, as \`{id, tool, was, added, changed, undone, repeats_write, in_doubt}\`. First come those with \`repeats_write\` (the write took effect, was not undone, and would be made once more) or \`in_doubt\`.`,
  '- `again_total`, `kept_total`, `repeated_writes`: how many steps would be taken up, are kept, and would repeat a write.',
  '- `warnings`: what the run would warn of.',
  '- `refusal`, `diagnostics`: what the run would say instead, or `null` and none. After a refusal the lists are empty.',
  '- `forbidden`: `{code, message}`, if the caller may not make the change itself.',
].join('\n');

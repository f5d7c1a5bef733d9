/** What a model is told at the start of a turn. */
import { expandText } from '../../expression/index.js';
import { limits } from '../../limits/versioned.js';
import { cutToFit, shorten } from '../../protocol/safe-text.js';
import { type CallAnswer, canonicalJson, type Json, type JsonObject } from '../../protocol.js';
import { outputOf } from '../run/names.js';
import type { Step } from '../run/run.js';
import { errorOf, landedOf } from '../steps/ledger.js';
import { toolOf } from '../steps/moves.js';
import { someIn } from '../steps/outcomes.js';
import { hasCompleted, isSuperseded, isUndone, statusOfStep } from '../steps/record.js';
import { agentOf, choiceOf, isTurn, type Round } from './rounds.js';

function wasUndone(call: Step): boolean {
  return isSuperseded(call.record) && someIn(call, ({ record }) => isUndone(record));
}

/** The calls that a rollback has undone, and that the model still takes for done. */
export function undosToTell(steps: Step[]): Step[] {
  const undone = steps.filter(wasUndone);
  if (undone.length === 0) return undone;
  const turns = steps.filter((step) => isTurn(step) && hasCompleted(step.record));
  const told = new Set(turns.flatMap(({ record }) => record.attempt.args?.undone ?? []));
  return undone.filter(({ spec }) => !told.has(spec.id));
}

/** The agent's question, if it now reads otherwise than the model has heard, as when a step that it reads was redone. */
export function changedQuestion(agent: Step): JsonObject | undefined {
  const turns = agent.inner?.steps.filter((step) => isTurn(step) && hasCompleted(step.record)) ?? [];
  const [first] = turns;
  const { args } = agent.record.attempt;
  if (!first) return undefined;
  const restated = turns.flatMap(({ record }) => record.attempt.args?.restated ?? []).at(-1);
  const heard = restated ?? first.record.attempt.plannedArgs ?? first.record.attempt.args;
  return canonicalJson(heard) === canonicalJson(args) ? undefined : args;
}

function asWords(value: Json): string {
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
}

function asText(value: Json): string {
  return cutToFit(asWords(value), limits.agents.resultCharacters);
}

/** A rejection inside a plan is the rejection of one of its steps. */
function reasonIn({ record, inner }: Step): string | undefined {
  return record.attempt.reason ?? inner?.steps.map(reasonIn).find(Boolean);
}

function outcomeOf(call: Step): string {
  const { record } = call;
  if (hasCompleted(record)) return asText(outputOf(call));
  const error = errorOf(record);
  const hasWritten = someIn(call, (each) => landedOf(each.record) !== undefined);
  const warning = hasWritten ? ' It has changed something all the same, so do not simply make it again.' : '';
  if (statusOfStep(record) === 'rejected') {
    const reason = reasonIn(call) ?? error?.message;
    return `This call was rejected by a person${reason === undefined ? '.' : `: ${reason}`}${warning}`;
  }
  return `${error ? `This call failed (${error.type}): ${asText(error.message)}` : 'This call did not finish.'}${warning}`;
}

function answerTo(id: string, call: Step | undefined): CallAnswer {
  if (!call) return { id, content: 'This call was not made.', failed: true };
  const { args = {}, plannedArgs } = call.record.attempt;
  const edit = plannedArgs ? `A person changed the arguments of this call to ${asText(args)}.\n` : '';
  return { id, content: edit + outcomeOf(call), ...(!hasCompleted(call.record) && { failed: true }) };
}

function describeUndone({ spec, record }: Step): string {
  const name = toolOf(spec) ?? ('name' in spec.action ? `the plan ${spec.action.name}, or a part of it,` : spec.id);
  return `- ${name} with ${shorten(JSON.stringify(record.attempt.args ?? {}), limits.resultInRequestCharacters)}`;
}

/** `feedback` is a judge's, on the answer that ended this round. */
export function newsFor({ turn, calls }: Round, feedback: string | undefined): JsonObject {
  const results = choiceOf(turn).calls.map(({ id }, at) => answerTo(id, calls[at]));
  const undone = undosToTell(turn.group.steps);
  const restated = changedQuestion(agentOf(turn));
  const { files, ...words } = restated ?? {};
  const notes = [
    ...(undone.length > 0
      ? [
          'The run was stopped, and these calls have since been undone:',
          ...undone.map(describeUndone),
          'Make again what is still needed.',
        ]
      : []),
    ...(restated ? ['Your task has changed. It now reads:', ...Object.values(words).map(asWords)] : []),
    ...(feedback === undefined ? [] : ['Your answer was not accepted:', expandText(feedback, {})]),
  ];
  return {
    ...(results.length > 0 && { results }),
    ...(notes.length > 0 && { prompt: notes.join('\n') }),
    ...(undone.length > 0 && { undone: undone.map(({ spec }) => spec.id) }),
    ...(restated && { restated }),
    ...(files !== undefined && { files }),
  };
}

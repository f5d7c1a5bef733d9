import { asksModel, isAboutTurn } from '../../protocol/model-words.js';
import {
  type Decision,
  type DecisionName,
  isInDoubt,
  type Json,
  type JsonObject,
  type Request,
} from '../../protocol.js';
import { editorName, inEditor } from './editor.js';
import type { Choice, Questions } from './questions.js';
import { changedArguments, editArguments, editJson, editText, enterValue } from './values.js';

/** What the person has entered and the run has not accepted. */
export interface Draft {
  args?: JsonObject;
  prompt?: string;
  output?: Json;
}

/** What comes of a choice: a decision to send, a new draft to show, both or neither. */
export interface Move {
  decision?: Decision;
  draft?: Draft;
}

export type Option = Choice<() => Move | Promise<Move>>;

/** The ways to answer a request. */
export function optionsFor(questions: Questions, request: Request, draft: Draft): Option[] {
  const abort: Option = { label: 'Abort the run', value: () => withReason(questions, 'abort') };
  const fail: Option = { label: 'Fail the step', value: () => withReason(questions, 'fail') };
  if (request.kind === 'approval') return [...approvalOptions(questions, request, draft), abort];
  if (request.kind === 'task') return [...outputOptions(questions, 'Hand in a result', draft), fail, abort];
  const inDoubt = isInDoubt(request);
  const completions: Option[] = [
    { label: inDoubt ? 'Accept: it took effect' : 'Accept it as it is', value: () => plainly('complete') },
    ...outputOptions(questions, 'Give its output', draft),
  ];
  return [
    ...(isAboutTurn(request) ? [] : completions),
    { label: inDoubt ? 'Retry: it did not take effect' : 'Retry once', value: () => plainly('retry') },
    fail,
    ...(inDoubt ? [] : [{ label: 'Replan', value: (): Promise<Move> => withReason(questions, 'replan') }]),
    abort,
  ];
}

/** The request as it would run with the draft's edits. */
export function edited(request: Request, { args, prompt }: Draft): Request {
  return {
    ...request,
    args: args ? { ...request.args, ...args } : request.args,
    action: prompt === undefined ? request.action : { ...request.action, prompt },
  };
}

function approvalOptions(questions: Questions, request: Request, draft: Draft): Option[] {
  const approve: Option = { label: 'Approve', value: () => plainly('approve') };
  const reject: Option = { label: 'Reject', value: () => withReason(questions, 'reject') };
  // A request without a step is about a planner's new plan, which is taken or left as a whole.
  if (request.step_id === null) return [approve, reject];
  const { args, action } = edited(request, draft);
  const prompt = action?.prompt;
  const hasEdits = draft.args !== undefined || draft.prompt !== undefined;
  const changeArguments = async (): Promise<Move> => {
    const after = await editArguments(questions, args ?? {});
    if (!after) return {};
    const changed = changedArguments(request.args ?? {}, after);
    return { draft: { ...draft, args: Object.keys(changed).length > 0 ? changed : undefined } };
  };
  const withPrompt = (text: string | undefined): Move =>
    text === undefined ? {} : { draft: { ...draft, prompt: text === request.action?.prompt ? undefined : text } };
  const argumentEdits: Option[] = asksModel(request) ? [] : [{ label: 'Edit the arguments', value: changeArguments }];
  const edits: Option[] =
    typeof prompt === 'string'
      ? [
          { label: 'Edit the prompt', value: async () => withPrompt(await editText(questions, 'Prompt', prompt)) },
          { label: `Edit the prompt in ${editorName()}`, value: async () => withPrompt(await inEditor(prompt, 'txt')) },
        ]
      : argumentEdits;
  return [
    hasEdits ? { label: 'Approve as edited', value: () => ({ decision: { decision: 'modify', ...draft } }) } : approve,
    ...edits,
    ...(hasEdits ? [{ label: 'Discard the edits', value: (): Move => ({ draft: {} }) }] : []),
    reject,
  ];
}

function outputOptions(questions: Questions, label: string, draft: Draft): Option[] {
  const complete = (output: Json | undefined): Move =>
    output === undefined ? {} : { draft: { output }, decision: { decision: 'complete', output } };
  return [
    { label, value: async () => complete(await enterValue(questions, 'Output', draft.output)) },
    { label: `${label} in ${editorName()}`, value: async () => complete(await editJson(draft.output ?? {})) },
  ];
}

function plainly(decision: DecisionName): Move {
  return { decision: { decision } };
}

async function withReason(questions: Questions, decision: DecisionName): Promise<Move> {
  const reason = await questions.line(`Reason to ${decision} (optional; Esc goes back)`);
  return reason === undefined ? {} : { decision: { decision, reason: reason || undefined } };
}

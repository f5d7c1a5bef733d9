/** All that an answer would set off, in words. */
import type { ReactNode } from 'react';
import { count } from '../../protocol/amounts.js';
import { steeringIn } from '../../protocol/guarded.js';
import { asksModel } from '../../protocol/model-words.js';
import {
  describeQuorum,
  isInDoubt,
  isJsonObject,
  type Json,
  type JsonObject,
  own,
  quorumsIn,
  type Request,
} from '../../protocol.js';
import { bounds } from '../bounds.js';
import { wordsIn } from '../parts/model-words.js';
import { Notice } from '../parts/notices.js';
import { Name, Text } from '../parts/text.js';
import { isLong, Value } from '../parts/value.js';
import { Changes, changesBetween } from './changes.js';

const effects: Record<string, string> = {
  read: 'It only reads.',
  idempotent: 'It makes a change that is safe to repeat.',
  write: 'It makes a change.',
};

interface Shown {
  label: ReactNode;
  value: Json;
  marked?: string[];
}

function isFilled(value: Json | undefined): value is JsonObject {
  return isJsonObject(value) && Object.keys(value).length > 0;
}

function textIn(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

/** An approval covers the retries. Only those that a plan asks for by name can repeat a change. */
function retriesIn(retry: Json | undefined, effect: Json | undefined): ReactNode {
  const { attempts, on } = isJsonObject(retry) ? retry : {};
  if (effect !== 'write' || typeof attempts !== 'number' || attempts < 2 || !Array.isArray(on)) return null;
  return <Text>{`After ${on.map(textIn).join(' or ')} it is made again, up to ${attempts} times in all.`}</Text>;
}

/** Each step stands by itself, so that a long one cannot hide what another calls. */
function planValues(plan: JsonObject, { added, changed, dropped }: JsonObject): Shown[] {
  const { steps, ...rest } = plan;
  const marks = Object.entries({ 'New step': added, 'Changed step': changed });
  const listed = (Array.isArray(steps) ? steps.filter(isJsonObject) : []).map(({ id, ...step }) => {
    const [mark = 'Step'] = marks.find(([, ids]) => Array.isArray(ids) && ids.includes(id ?? null)) ?? [];
    return {
      label: (
        <>
          {mark} <Name>{textIn(id)}</Name>
        </>
      ),
      value: step,
      id: id ?? null,
      isNew: mark !== 'Step',
    };
  });
  // What is new comes first where not all can be shown.
  const ranked =
    listed.length > bounds.namesInList ? listed.toSorted((a, b) => Number(b.isNew) - Number(a.isNew)) : listed;
  const others = ranked.slice(bounds.namesInList).map(({ id, value }) => ({ id, ...value }));
  const drops = Array.isArray(dropped) && dropped.length > 0 ? [{ label: 'Drops', value: dropped }] : [];
  return [
    ...drops,
    ...ranked.slice(0, bounds.namesInList).map(({ label, value }) => ({ label, value })),
    ...(others.length > 0 ? [{ label: `${count(others.length)} more steps`, value: others }] : []),
    ...(isFilled(rest) ? [{ label: 'The rest of the plan', value: rest }] : []),
  ];
}

function modelValues(action: JsonObject): Shown[] {
  const { words, rest } = wordsIn(action);
  const { tools, plans, ...settings } = rest;
  if (tools === undefined) return [{ label: 'Asks a model', value: settings }, ...words];
  const isSome = (list: Json | undefined): list is Json[] => Array.isArray(list) && list.length > 0;
  return [
    { label: 'Starts an agent', value: settings },
    ...words,
    { label: 'It may call these tools', value: isSome(tools) ? tools : 'None' },
    ...(isSome(plans) ? [{ label: 'It may run these plans', value: plans }] : []),
  ];
}

function callValues(request: Request): Shown[] {
  const { kind, tool, args, action } = request;
  const { effect, retry, expect, undo, task, receive, plan, added, changed, dropped, ...rest } = action ?? {};
  const verb = kind === 'approval' ? 'Calls' : 'The call of';
  const shown: Shown[] = [];
  if (tool !== null) {
    const label = (
      <>
        {verb} <Name>{tool}</Name>. {own(effects, textIn(effect))} {kind === 'approval' && retriesIn(retry, effect)}
      </>
    );
    shown.push({ label, value: isFilled(args) ? args : 'No arguments', marked: steeringIn(request)?.unvouched });
  } else if (isFilled(args) && !asksModel(request)) shown.push({ label: 'With', value: args });
  if (asksModel(request)) shown.push(...modelValues(rest));
  else if (isFilled(rest)) shown.push({ label: 'Runs this', value: rest });
  if (kind === 'approval' && task !== undefined) shown.push({ label: 'Opens this task', value: task });
  if (kind === 'approval' && receive !== undefined) shown.push({ label: 'Waits for this event', value: receive });
  if (isJsonObject(plan)) shown.push(...planValues(plan, action ?? {}));
  if (isJsonObject(undo) && kind === 'approval')
    shown.push({
      label: (
        <>
          A rollback would call <Name>{textIn(undo.tool)}</Name>
          {undo.also_failed === true && ', even if this call fails'}
        </>
      ),
      value: undo.args ?? {},
    });
  return shown;
}

function contextValues({ kind, context }: Request): Shown[] {
  const { output, former_args, feedback, failed_steps } = context ?? {};
  const failed = Array.isArray(failed_steps) ? failed_steps.filter(isJsonObject) : [];
  const values: Record<string, Json | undefined> = {
    'It gave': kind === 'escalation' ? output : null,
    'The earlier call had': former_args,
    Feedback: feedback,
    'What failed':
      failed.length > 0 ? Object.fromEntries(failed.map(({ id, error }) => [textIn(id), error ?? null])) : null,
  };
  return Object.entries(values).flatMap(([label, value]) => (value == null ? [] : [{ label, value }]));
}

export function hasCutValue(request: Request): boolean {
  return callValues(request).some(({ value }) => isLong(value));
}

function Advice({ request }: { request: Request }): ReactNode {
  const system = request.tool === null ? 'it' : <Name>{request.tool}</Name>;
  if (isInDoubt(request)) {
    return (
      <Notice tone="warn">
        <strong>Check first.</strong> The call began and its result was lost. Look in the system that {system} writes
        to, and see whether the change is there. If it is, a retry would make it twice.
      </Notice>
    );
  }
  if (request.kind !== 'escalation' || request.action?.effect !== 'write') return null;
  return (
    <Notice tone="warn">
      This call makes a change, and a retry makes the call again. Check what it has done so far.
    </Notice>
  );
}

function Edited({ request: { args, context } }: { request: Request }): ReactNode {
  const changes = context?.planned_args === undefined ? [] : changesBetween(context.planned_args, args);
  if (changes.length === 0) return null;
  return (
    <>
      <Notice tone="warn">
        <strong>Somebody has edited this call.</strong> The question above may still give the plan’s values.
      </Notice>
      <Changes title="What was edited" changes={changes} />
    </>
  );
}

export function Call({ request, isOpen }: { request: Request; isOpen: boolean }): ReactNode {
  return (
    <>
      <Edited request={request} />
      {[...callValues(request), ...contextValues(request)].map((shown, at) => (
        <Value key={at} {...shown} />
      ))}
      <Advice request={request} />
      {quorumsIn(request).map(({ approvers, count, excluded, approved_by }, at) => (
        <p key={at} className={isOpen ? undefined : 'spent'}>
          Needs <Text>{describeQuorum(approvers, count)}</Text>
          {excluded.length > 0 && <Text>{`, other than ${excluded.join(', ')}`}</Text>}.{' '}
          {approved_by.length > 0 ? (
            <strong>
              Approved so far by <Text>{approved_by.join(', ')}</Text>.
            </strong>
          ) : (
            request.kind === 'approval' && <span className="quiet">Nobody has approved yet.</span>
          )}
        </p>
      ))}
    </>
  );
}

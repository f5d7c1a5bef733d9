/** Makes a write at most once, and finds out what became of one whose activity gave no result. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { thrownMessage } from '../catalog/thrown-message.js';
import { limits } from '../limits.js';
import type { Call, CallResult, Marking } from '../protocol.js';
import { claiming } from '../storage/claims.js';
import { invoke } from './call.js';
import { claimMarker, keepRecording, readMarker, recordResult, underMarker } from './markers.js';
import type { Resources } from './resources.js';

function notBegun(trouble?: string): CallResult {
  return { outcome: { kind: 'not_begun', trouble }, calls: 0 };
}

function otherStore(mine: string, { storeId }: Marking): string {
  return `This worker's store (${mine}) is not the run's (${storeId}). All workers of a task queue must share one \`storage\`.`;
}

/** An abort stops a write, and so does the end of a shutdown's grace. Losing touch with Temporal does not. */
function stopSignal(resources: Resources, over: AbortSignal): AbortSignal {
  const context = Context.current();
  const told = new AbortController();
  const consider = (): void => {
    const { cancelRequested, workerShutdown } = context.cancellationDetails ?? {};
    if (cancelRequested === true || workerShutdown === true) told.abort(context.cancellationSignal.reason);
    // The SDK signals only once, so a shutdown that comes later must be heard from the worker.
    else resources.stopped.addEventListener('abort', () => told.abort(resources.stopped.reason), { signal: over });
  };
  if (context.cancellationSignal.aborted) consider();
  else context.cancellationSignal.addEventListener('abort', consider);
  return told.signal;
}

export async function attemptWrite(resources: Resources, call: Call, marking: Marking): Promise<CallResult> {
  const { store } = resources;
  let claimed: boolean;
  try {
    const id = await store.id();
    if (id !== marking.storeId)
      return { outcome: { kind: 'refused', error: { type: 'denied', message: otherStore(id, marking) } }, calls: 0 };
    claimed = await claimMarker(store, marking.name, 'calling');
  } catch (error) {
    return notBegun(`The write waits until its marker can be stored. ${thrownMessage(error)}`);
  }
  // The attempt has been given up, or another delivery of it has made the call.
  if (!claimed) return settleWrite(resources, marking, true);
  const over = new AbortController();
  const signal = stopSignal(resources, over.signal);
  try {
    const result = await underMarker(store, marking.name, async () => {
      if (signal.aborted) return notBegun();
      const called = await invoke(resources, call, signal);
      return { ...called, calls: called.outcome.kind === 'refused' ? 0 : 1 };
    });
    return await deliver(resources, marking, result, signal);
  } finally {
    over.abort();
  }
}

function travelsInline(result: CallResult): boolean {
  return Buffer.byteLength(JSON.stringify(result)) < limits.inlinePayloadBytes - limits.payloadMetadataBytes;
}

/**
 * A result that the store does not take is kept and offered again for as long as the worker lives. A small one reaches
 * Temporal without the store. A large one waits for it, until the write is told to stop.
 */
async function deliver(
  resources: Resources,
  { name }: Marking,
  result: CallResult,
  stop: AbortSignal,
): Promise<CallResult> {
  const { store, namespaceId } = resources;
  const { workflowId = '', runId: holder = '' } = Context.current().info.workflowExecution ?? {};
  const claim = claiming(store, { namespaceId, workflowId, holder });
  const trouble = await recordResult(store, name, result, claim);
  if (trouble === null) return result;
  Context.current().log.warn('The result of a write waits for the store', { marker: name, error: trouble });
  const recording = keepRecording(store, name, result, claim, resources.stopped);
  if (travelsInline(result)) return result;
  const recorded = !stop.aborted && (await Promise.race([recording, once(stop, 'abort').then(() => false)]));
  return recorded ? result : withoutValues(result, trouble);
}

/** What can be said of a large result without the store. It keeps the undo if that is small. */
function withoutValues({ outcome, ...rest }: CallResult, trouble: string): CallResult {
  if (outcome.kind !== 'returned' && outcome.kind !== 'unusable')
    return { ...rest, ...unknown(`${unstored} ${trouble}`, false) };
  const error = { type: 'storage', message: `The write took effect, but its result could not be stored. ${trouble}` };
  const told: CallResult = { ...rest, outcome: { kind: 'unusable', error, output: null, undo: outcome.undo } };
  if (travelsInline(told)) return told;
  const message = `The write took effect, but neither its result nor its undo could be stored. ${trouble}`;
  return { ...rest, outcome: { kind: 'unusable', error: { ...error, message }, output: null } };
}

const unstored = 'The call ended, but its result could not be stored.';

function unknown(message: string, mayBeAlive: boolean): CallResult {
  return { outcome: { kind: 'cut_off', error: { type: 'timeout', message }, mayBeAlive }, calls: 1 };
}

/** Without `wait`, a call that is still alive counts as cut off. */
export async function settleWrite({ store, catalog }: Resources, marking: Marking, wait: boolean): Promise<CallResult> {
  const id = await store.id();
  if (id !== marking.storeId) return unknown(otherStore(id, marking), true);
  if (await claimMarker(store, marking.name, 'void')) {
    // A store that was emptied just now would let this claim win over a call that began.
    return (await store.id()) === id ? notBegun() : unknown('The store was replaced during the call.', true);
  }
  const staleMs = Math.max(catalog.config.temporal.heartbeatTimeoutMs, limits.markerStaleMs);
  const watchedUntil = Date.now() + (wait ? limits.markerGraceMs : 0);
  for (;;) {
    const marker = await readMarker(store, marking.name);
    if (marker.state === 'void') return notBegun();
    if (marker.state === 'ended') return marker.result;
    const isStale = marker.ageMs >= staleMs && Date.now() >= watchedUntil;
    if (marker.trouble !== undefined && (isStale || !wait)) return unknown(`${unstored} ${marker.trouble}`, false);
    if (isStale) return unknown('The worker stopped during the call.', false);
    if (!wait) return unknown('The call was still going when the run was aborted.', true);
    await sleep(limits.markerPollMs, undefined, { signal: Context.current().cancellationSignal });
  }
}

/**
 * Temporal's timeouts cannot tell a write that never began, or that finished, from one cut off half-way. A marker in
 * the store can: whoever claims it first decides whether the call is made.
 */
import { limits } from '../limits.js';
import type { CallResult } from '../protocol.js';
import type { Store } from '../storage/store.js';

type Marker = { state: 'calling' } | { state: 'void' } | { state: 'ended'; result: CallResult };

function encode(marker: Marker): Uint8Array {
  return Buffer.from(JSON.stringify(marker));
}

export function claimMarker(store: Store, name: string, state: 'calling' | 'void'): Promise<boolean> {
  return store.create(`markers/${name}`, encode({ state }));
}

/** Keeps a claimed marker fresh while the call lives, and then records its result there. */
export async function underMarker(store: Store, name: string, call: () => Promise<CallResult>): Promise<CallResult> {
  // Losing one of these writes can only raise a doubt, never hide one, so none is waited for to reach the disk.
  const write = (marker: Marker): Promise<void> =>
    store.put(`markers/${name}`, encode(marker), { durable: false }).catch(() => undefined);
  let refreshing: Promise<void> | undefined;
  const timer = setInterval(() => {
    refreshing ??= write({ state: 'calling' }).then(() => (refreshing = undefined));
  }, limits.markerRefreshMs);
  const result = await call().finally(() => clearInterval(timer));
  await refreshing;
  await write({ state: 'ended', result });
  return result;
}

export async function readMarker(store: Store, name: string): Promise<Marker & { ageMs: number }> {
  const { data, ageMs } = (await store.get(`markers/${name}`)) ?? { ageMs: Infinity };
  try {
    // Only `encode` writes markers.
    return { ...(JSON.parse(Buffer.from(data ?? []).toString()) as Marker), ageMs };
  } catch {
    // A power cut can leave it empty. That it exists says that a call may have begun.
    return { state: 'calling', ageMs };
  }
}

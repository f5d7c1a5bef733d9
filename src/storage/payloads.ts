/** Keeps large payloads in the store, and a reference to each in Temporal's history. */
import { ExternalStorage, type Payload, type StorageDriver } from '@temporalio/common';
import proto from '@temporalio/proto';
import { z } from 'zod';
import { limits } from '../limits.js';
import { StorageError } from './error.js';
import { pathOf, sha256 } from './layout.js';
import type { Store } from './store.js';

/** Histories hold this name. Both stores share it, so that blobs can be copied from one to the other. */
const driverName = 'dplan';
const wire = proto.temporal.api.common.v1.Payload;
const referenceSchema = z.object({ claimData: z.object({ sha256: z.string() }) });

async function save(store: Store, payload: Payload): Promise<string> {
  // The order of the metadata is not fixed, and equal payloads must have one hash.
  const entries = Object.entries(payload.metadata ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  const bytes = wire.encode({ metadata: Object.fromEntries(entries), data: payload.data }).finish();
  const hash = sha256(bytes);
  await store.put(`blobs/${hash}`, bytes);
  return hash;
}

async function load(store: Store, hash: string): Promise<Payload> {
  const key = `blobs/${hash}`;
  const blob = await store.get(key);
  if (blob && sha256(blob.data) === hash) return wire.decode(blob.data);
  const [problem, fix] = blob
    ? ['has a damaged copy of', 'Restore it from a backup.']
    : ['is missing', 'Restore it, or point `storage` at the store that all workers and clients of this run share.'];
  throw new StorageError(store.name, `${problem} the blob ${pathOf(key)}`, fix);
}

export function externalStorage(store: Store): ExternalStorage {
  const driver: StorageDriver = {
    name: driverName,
    type: driverName,
    store: ({ limiter }, payloads) =>
      Promise.all(
        payloads.map(async (each) => ({ claimData: { sha256: await limiter.permit(each, () => save(store, each)) } })),
      ),
    retrieve: ({ limiter }, claims) =>
      Promise.all(claims.map((each) => limiter.permit(each, () => load(store, each.claimData.sha256 ?? '')))),
  };
  return new ExternalStorage({ drivers: [driver], payloadSizeThreshold: limits.inlinePayloadBytes });
}

function hashIn(payload: Payload): string | null {
  const text = (bytes: Uint8Array | null | undefined): string => new TextDecoder().decode(bytes ?? undefined);
  if (text(payload.metadata?.messageType) !== 'temporal.api.sdk.v1.ExternalStorageReference') return null;
  return referenceSchema.parse(JSON.parse(text(payload.data))).claimData.sha256;
}

/** The payload that a reference stands for, or any other payload as it is. For raw replies, which the SDK leaves alone. */
export async function dereference(store: Store, payload: Payload): Promise<Payload> {
  const hash = hashIn(payload);
  return hash === null ? payload : load(store, hash);
}

/** Throws for the first blob that a message of Temporal's refers to and the store cannot give. */
export async function readReferences(store: Store, message: unknown): Promise<void> {
  for (const payload of payloadsIn(message)) await dereference(store, payload);
}

function* payloadsIn(message: unknown): Iterable<Payload> {
  if (typeof message !== 'object' || message === null || ArrayBuffer.isView(message)) return;
  // Only a payload has this field.
  if ('externalPayloads' in message) yield message as Payload;
  else for (const field of Object.values(message)) yield* payloadsIn(field);
}

/** Throws if the store takes no blob. */
export async function probeWriting(store: Store): Promise<void> {
  await save(store, { data: new Uint8Array(limits.inlinePayloadBytes) });
}

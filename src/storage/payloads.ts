/** Keeps large payloads in the store, and a reference to each in Temporal's history. */
import { randomBytes, randomUUID } from 'node:crypto';
import { ExternalStorage, type Payload, type StorageDriver, type StorageDriverTargetInfo } from '@temporalio/common';
import proto from '@temporalio/proto';
import { z } from 'zod';
import { limits } from '../limits.js';
import { workflowType } from '../protocol/messages.js';
import { isEndedReport, outlineOf } from '../protocol/overview.js';
import { answerMetadata } from '../protocol/parts.js';
import { putAnswer, removeAnswer, sweeper } from './answers.js';
import { blobKey, getBlob } from './blobs.js';
import { type Claiming, claiming, holders } from './claims.js';
import { sha256 } from './layout.js';
import { isSplittable } from './pieces.js';
import type { Store } from './store.js';
import { withTrash } from './trash.js';
import { indexKey } from './value-index.js';

/**
 * Histories hold these names. Both stores share them, so that blobs can be copied from one to the other.
 * Release 0.1.0 knows only the first, and shows the second when it refuses a reference.
 */
const driverNames = { whole: 'dplan', split: 'dplan-split (needs a dplan newer than 0.1.0)' };
const jsonEncoding = 'json/plain';
const wire = proto.temporal.api.common.v1.Payload;

/**
 * Ends a payload that is stored whole: field 1000 of the message, which readers skip. Release 0.1.0 makes no claims,
 * and this keeps it from ever sharing such a blob.
 */
const stamp = Buffer.of(0xc0, 0x3e, 0x01);

export function isStamped(blob: Buffer): boolean {
  return blob.subarray(-stamp.length).equals(stamp);
}

/** `sha256` names a blob, and `index` one of the store's values. `holder` is that of a client's claim. */
type Reference = Record<string, string>;
const referenceSchema = z.object({ claimData: z.record(z.string(), z.string()) });

function bufferOf(bytes: Uint8Array | null | undefined): Buffer {
  return bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) : Buffer.alloc(0);
}

function startsWith(json: Buffer, start: string): boolean {
  return json.toString('latin1', 0, start.length) === start;
}

/** Null for a payload that is not JSON. */
export function jsonIn({ metadata, data }: Payload): Buffer | null {
  return bufferOf(metadata?.encoding).toString() === jsonEncoding ? bufferOf(data) : null;
}

function isPlainJson(payload: Payload): boolean {
  return Object.keys(payload.metadata ?? {}).length === 1 && jsonIn(payload) !== null;
}

/** A client of release 0.1.0 reads a refusal, a receipt and an archive, and only whole. */
function staysWhole(payload: Payload): boolean {
  const json = bufferOf(payload.data);
  const isArchive = startsWith(json, '{"plan":') && json.includes(',"events":[{"seq":1,');
  const isForClient = isArchive || startsWith(json, '{"diagnostics":') || startsWith(json, '{"accepted":');
  return isForClient || !isPlainJson(payload) || !isSplittable(json);
}

function encode({ metadata, data }: Payload): Uint8Array {
  // The order of the metadata is not fixed, and equal payloads must have one hash.
  const entries = Object.entries(metadata ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return wire.encode({ metadata: Object.fromEntries(entries), data }).finish();
}

async function saveWhole(store: Store, payload: Payload, claim: Claiming): Promise<Reference> {
  const blob = Buffer.concat([encode(payload), stamp]);
  const hash = sha256(blob);
  await claim({ keys: [blobKey(hash)], borrowed: [] });
  await store.put(blobKey(hash), blob);
  return { sha256: hash };
}

async function saveAnswer(store: Store, { metadata, data }: Payload): Promise<Reference> {
  const unique = { metadata: { ...metadata, [answerMetadata]: randomBytes(16) }, data };
  return { sha256: await putAnswer(store, encode(unique)), answer: 'true' };
}

async function saveSplit(store: Store, payload: Payload, claim: Claiming): Promise<Reference> {
  const json = bufferOf(payload.data);
  const outline = (value: unknown): object | null => (isEndedReport(value) ? outlineOf(value) : null);
  return { index: await store.values.save(json, claim, startsWith(json, '{"run_id":') ? outline : undefined) };
}

/** With `search`, later payloads may share the values of one that was stored whole. */
async function load(store: Store, { index, sha256: hash = '', answer }: Reference, search = false): Promise<Payload> {
  if (index !== undefined)
    return { metadata: { encoding: Buffer.from(jsonEncoding) }, data: await store.values.load(index) };
  const blob = await getBlob(withTrash(store), hash);
  const payload = wire.decode(blob);
  // A reader that may not delete leaves the answer to a worker.
  if (answer !== undefined) await removeAnswer(store, hash).catch(() => undefined);
  else if (search && isPlainJson(payload)) await store.values.packs.search(hash, blob, bufferOf(payload.data));
  return payload;
}

type Save = (payload: Payload, target: StorageDriverTargetInfo | undefined) => Promise<Reference>;

function driver(name: string, save: Save, retrieve: (reference: Reference) => Promise<Payload>): StorageDriver {
  return {
    name,
    type: driverNames.whole,
    store: ({ limiter, target }, payloads) =>
      Promise.all(payloads.map(async (each) => ({ claimData: await limiter.permit(each, () => save(each, target)) }))),
    retrieve: ({ limiter }, claims) =>
      Promise.all(claims.map((each) => limiter.permit(each, () => retrieve(each.claimData)))),
  };
}

/** A worker's: it splits what it can, and removes the answers that were left in the store. */
export function externalStorage(store: Store, namespaceId: string | null = null): ExternalStorage {
  const sweepLater = sweeper(store);
  sweepLater();
  const claimFor = (target: StorageDriverTargetInfo | undefined): Claiming => {
    // The SDK names neither the type nor the execution that a shared activity signals.
    const isForRun = target !== undefined && (target.type ?? workflowType) === workflowType;
    const holder = target?.runId ?? (isForRun ? holders.next : holders.other);
    return claiming(store, { namespaceId, workflowId: target?.id ?? '', holder });
  };
  const save: Save = (payload, target) =>
    payload.metadata?.[answerMetadata]
      ? saveAnswer(store, payload).finally(sweepLater)
      : saveWhole(store, payload, claimFor(target));
  const retrieve = (reference: Reference): Promise<Payload> => load(store, reference, true);
  const whole = driver(driverNames.whole, save, retrieve);
  const split = driver(driverNames.split, (payload, target) => saveSplit(store, payload, claimFor(target)), retrieve);
  return new ExternalStorage({
    drivers: [whole, split],
    driverSelector: (_, payload) => (staysWhole(payload) ? whole : split),
    payloadSizeThreshold: limits.inlinePayloadBytes,
  });
}

/** A client's: it writes whole blobs, which a worker of any release can read. */
export function clientStorage(store: Store, namespaceIdOf: () => Promise<string | null>): ExternalStorage {
  const save: Save = async (payload, target) => {
    const holder = holders.sent + randomUUID();
    const claim = claiming(store, { namespaceId: await namespaceIdOf(), workflowId: target?.id ?? '', holder });
    return { ...(await saveWhole(store, payload, claim)), holder };
  };
  const retrieve = (reference: Reference): Promise<Payload> => load(store, reference);
  const whole = driver(driverNames.whole, save, retrieve);
  return new ExternalStorage({
    drivers: [whole, driver(driverNames.split, save, retrieve)],
    driverSelector: () => whole,
    payloadSizeThreshold: limits.inlinePayloadBytes,
  });
}

function referenceIn({ metadata, data }: Payload): Reference | null {
  if (bufferOf(metadata?.messageType).toString() !== 'temporal.api.sdk.v1.ExternalStorageReference') return null;
  return referenceSchema.parse(JSON.parse(bufferOf(data).toString())).claimData;
}

/** The id among the store's values of a payload that was split. */
export function valueIdOf(payload: Payload): string | null {
  return referenceIn(payload)?.index ?? null;
}

/** The payload that a reference stands for, or any other payload as it is. For raw replies, which the SDK leaves alone. */
export async function dereference(store: Store, payload: Payload): Promise<Payload> {
  const reference = referenceIn(payload);
  return reference === null ? payload : load(store, reference);
}

/** Throws for the first blob that a message of Temporal's refers to and the store cannot give. */
export async function readReferences(store: Store, message: unknown): Promise<void> {
  for (const payload of payloadsIn(message)) await dereference(store, payload);
}

/** The blobs and indexes that a message of Temporal's names, such as a page of a history, and whose claims they had. */
export function namedIn(message: unknown): { key: string; holder?: string }[] {
  return [...payloadsIn(message)].flatMap((payload) => {
    const { index, sha256: hash, holder } = referenceIn(payload) ?? {};
    if (index !== undefined) return [{ key: indexKey(index), holder }];
    return hash === undefined ? [] : [{ key: blobKey(hash), holder }];
  });
}

/** The JSON of a payload that was stored whole. Null for any other blob. */
export function jsonInBlob(blob: Buffer): Buffer | null {
  try {
    return jsonIn(wire.decode(blob));
  } catch {
    return null;
  }
}

/** What a schedule hands on from the run before. A worker never reads it. */
const handedOn = new Set(['lastCompletionResult', 'continuedFailure']);

function* payloadsIn(message: unknown): Iterable<Payload> {
  if (typeof message !== 'object' || message === null || ArrayBuffer.isView(message)) return;
  // Only a payload has this field.
  if ('externalPayloads' in message) yield message as Payload;
  else for (const [name, field] of Object.entries(message)) if (!handedOn.has(name)) yield* payloadsIn(field);
}

/** Throws if the store takes no answer. */
export async function probeWriting(store: Store): Promise<void> {
  const hash = await putAnswer(store, randomBytes(limits.inlinePayloadBytes));
  await removeAnswer(store, hash).catch(() => undefined);
}

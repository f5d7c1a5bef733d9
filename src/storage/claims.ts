/**
 * A claim says which blobs a run needs for one payload. It is written before they are stored or checked for reuse, never
 * changes, and stays until the run is removed. `sweep.ts` says why that order is enough.
 */
import { z } from 'zod';
import type { Backend, Entry } from './backend.js';
import { sha256 } from './layout.js';
import { parsedAs } from './parsed.js';

export interface Needs {
  /** Blobs in a form that only a release with claims writes. The first is the one that a history names. */
  keys: string[];
  /** Whole payloads that values are taken from. Release 0.1.0 may have stored them. */
  borrowed: string[];
}

export type Claiming = (needs: Needs) => Promise<void>;

export interface Claimant {
  /** Unlike its name, this tells a namespace from another server's. Null if Temporal would not give it. */
  namespaceId: string | null;
  workflowId: string;
  /** An execution's id, or else one of `holders`. */
  holder: string;
}

/** For a payload that is stored before Temporal has named its execution. */
export const holders = {
  /** By a worker, for the execution that the run continues as, or for one that an activity signals. */
  next: 'next',
  /** By a worker, for another workflow. The history of the sender names it too. */
  other: 'other',
  /** By a client. A random id follows, which the payload's reference repeats. */
  sent: 'sent-',
};

export interface Claim extends Entry, Omit<Claimant, 'workflowId'> {}

const unknownNamespace = 'unknown';
const blobKeys = z.array(z.string().regex(/^blobs\/[\w-]+$/));
const contentSchema = z.object({ workflowId: z.string(), keys: blobKeys, borrowed: blobKeys });
export type ClaimContent = z.infer<typeof contentSchema>;

function prefixOf(workflowId: string): string {
  return `claims/${sha256(workflowId).slice(0, 32)}/`;
}

/** An id as it stands in a path. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d-]/g, '-');
}

export function claiming(backend: Backend, { namespaceId, workflowId, holder }: Claimant): Claiming {
  return async (needs) => {
    const content = Buffer.from(JSON.stringify({ workflowId, ...needs }));
    const name = [namespaceId ?? unknownNamespace, holder, sha256(content).slice(0, 32)].map(plainName).join('_');
    const key = prefixOf(workflowId) + name;
    // A replay stores its payloads again, and so does an activity whose marker has its result.
    if (!(await backend.get(key))?.data.equals(content)) await backend.put(key, content);
  };
}

/** Those of one workflow id in all namespaces, or else all. */
export async function listClaims(backend: Backend, workflowId?: string): Promise<Claim[]> {
  const entries = await backend.entries(workflowId === undefined ? 'claims/' : prefixOf(workflowId));
  return entries.map((entry) => {
    const [namespace = '', holder = ''] = entry.path.slice(entry.path.lastIndexOf('/') + 1).split('_');
    return { ...entry, namespaceId: namespace === unknownNamespace ? null : namespace, holder };
  });
}

export async function readClaim(backend: Backend, path: string): Promise<ClaimContent | 'gone' | 'damaged'> {
  const stored = await backend.get(path);
  return stored ? (parsedAs(contentSchema, stored.data) ?? 'damaged') : 'gone';
}

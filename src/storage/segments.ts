/** The segments of agents' conversations. Each is a blob, which its run claims. */
import { LRUCache } from 'lru-cache';
import { limits } from '../limits.js';
import type { SegmentStore } from '../tools/tool.js';
import type { Backend } from './backend.js';
import { blobKey, getBlob } from './blobs.js';
import { type Claimant, claiming } from './claims.js';
import { withTrash } from './trash.js';

const caches = new WeakMap<Backend, LRUCache<string, string>>();

function cacheOf(backend: Backend): LRUCache<string, string> {
  const cache =
    caches.get(backend) ??
    new LRUCache<string, string>({ maxSize: limits.models.cachedCharacters, sizeCalculation: (text) => text.length });
  caches.set(backend, cache);
  return cache;
}

export function segmentStore(backend: Backend, claimant: Claimant): SegmentStore {
  const cache = cacheOf(backend);
  return {
    async get(id) {
      const text = cache.get(id) ?? (await getBlob(withTrash(backend), id)).toString();
      cache.set(id, text);
      return text;
    },
    async set(id, text) {
      await claiming(backend, claimant)({ keys: [blobKey(id)], borrowed: [] });
      await backend.put(blobKey(id), Buffer.from(text));
      cache.set(id, text);
    },
  };
}

import type { Catalog } from '../catalog/index.js';
import type { Store } from '../storage/store.js';
import type { Tracing } from '../telemetry/index.js';

/** What a worker gives its activities to work with. */
export interface Resources {
  catalog: Catalog;
  store: Store;
  /** For claims in the store. Null if Temporal would not give it. */
  namespaceId: string | null;
  /** Fires when the worker is shutting down and its grace has run out. */
  stopped: AbortSignal;
  /** Whether the namespace has the search attributes. */
  searchable: boolean;
  /** The same for the attribute that holds labels. */
  labelsSearchable?: boolean;
  /** Absent unless the config has `telemetry`. */
  tracing?: Tracing;
}

export type IdentifiedResources = Resources & { storeId: string };

/** What the check of a plan needs of them. */
export type CheckResources = Pick<IdentifiedResources, 'catalog' | 'searchable' | 'labelsSearchable' | 'storeId'>;

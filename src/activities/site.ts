import type { Catalog } from '../catalog/index.js';

/** What a worker gives its activities to work with. */
export interface Site {
  catalog: Catalog;
  /** Whether the namespace has the search attributes. */
  searchable: boolean;
}

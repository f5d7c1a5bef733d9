/** The URL holds the whole view. wouter's own routes decode a path before they split it, which would break an id. */
import { useMemo } from 'react';
import { navigate, usePathname, useSearch } from 'wouter/use-browser-location';
import { basePath } from './served.js';

export type Query = Record<string, string | number | boolean | string[] | null | undefined>;

/** A template that percent-encodes what is put into it. */
export function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

export function withQuery(to: string, query: Query, start = ''): string {
  const search = new URLSearchParams(start);
  for (const [key, value] of Object.entries(query)) {
    search.delete(key);
    for (const each of [value ?? []].flat()) if (each !== '') search.append(key, String(each));
  }
  return search.size > 0 ? `${to}?${search.toString()}` : to;
}

function currentPath(): string {
  return location.pathname.slice(basePath.length);
}

/** This view, with some of its query changed. Null takes a key out. A place in a step's panel goes with that step. */
export function here(changes: Query = {}): string {
  const place = 'step' in changes && { at: null, offset: null };
  return withQuery(currentPath(), { ...place, ...changes }, location.search);
}

export function go(to: string, { replace = false } = {}): void {
  navigate(basePath + to, { replace: replace || to === here() });
}

/** Null for a path whose encoding is broken. */
export function useSegments(): string[] | null {
  const segments = usePathname().slice(basePath.length).split('/').filter(Boolean);
  try {
    return segments.map(decodeURIComponent);
  } catch {
    return null;
  }
}

export function useParameters(): URLSearchParams {
  const search = useSearch();
  return useMemo(() => new URLSearchParams(search), [search]);
}

export function countIn(parameters: URLSearchParams, key: string): number | undefined {
  const text = parameters.get(key) ?? '';
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

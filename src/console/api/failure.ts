import type { UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';

/** A reading's last error, until it succeeds. One with no data forgets its own error each time that it asks again. */
export function useFailure({ data, error }: Pick<UseQueryResult, 'data' | 'error'>): Error | null {
  const [last, setLast] = useState(error);
  const failure = error ?? (data === undefined ? last : null);
  if (failure !== last) setLast(failure);
  return failure;
}

import type { ReactNode } from 'react';
import { useDraft } from '../draft.js';
import { TextField } from './fields.js';

interface Reason {
  field: ReactNode;
  /** Absent while nothing is typed. */
  value: string | undefined;
  forget: () => void;
}

/** The optional reason that goes with an action. What is typed is kept as a draft. */
export function useReason(draftKey: string, options: { hint?: string; autoFocus?: boolean } = {}): Reason {
  const [typed, setTyped] = useDraft<string>(draftKey);
  return {
    field: <TextField label="Reason" isOptional {...options} value={typed ?? ''} onChange={setTyped} />,
    value: typed || undefined,
    forget: () => setTyped(null),
  };
}

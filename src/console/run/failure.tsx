import type { ReactNode } from 'react';
import type { StepError } from '../../protocol.js';
import { Notice } from '../parts/notices.js';
import { Name, Text } from '../parts/text.js';

interface Props {
  title: string;
  error: StepError;
  /** It does not count against the run. */
  isExcused?: boolean;
}

export function Failure({ title, error: { type, message }, isExcused = false }: Props): ReactNode {
  return (
    <Notice tone={isExcused ? 'info' : 'bad'}>
      <strong>{title}</strong> <Name>{type}</Name>
      <p className="lines" tabIndex={0}>
        <Text>{message}</Text>
      </p>
    </Notice>
  );
}

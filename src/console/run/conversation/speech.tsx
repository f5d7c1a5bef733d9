import type { ReactNode } from 'react';
import { Text } from '../../parts/text.js';

/** A model's own words, which look the same while they come and afterwards. */
export function Speech({ text }: { text: string }): ReactNode {
  return (
    <p className="lines speech" tabIndex={0}>
      <Text>{text}</Text>
    </p>
  );
}

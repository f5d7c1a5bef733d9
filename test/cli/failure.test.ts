import { expect, test } from 'vitest';
import { ArgumentError, reportFailure } from '../../src/cli/failure.js';
import { StorageError } from '../../src/storage/error.js';

test('a fault in the command is told apart from a failed run and from bad usage', async () => {
  expect(await reportFailure(new TypeError('broken'))).toBe(70);
  expect(await reportFailure(new ArgumentError('Name a plan.'))).toBe(2);
  expect(await reportFailure(new StorageError('blobs', 'cannot be read', 'Mount it.'))).toBe(5);
});

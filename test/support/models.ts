import { afterAll, beforeAll, beforeEach, vi } from 'vitest';
import { apiKey, modelServer } from './model-server.js';

export { apiKey };

export const judgment = (action, confidence = 0.9, feedback = '') =>
  JSON.stringify({ reasoning: 'Because.', action, confidence, feedback });

/** The stand-in for model providers, for the length of a test file. */
export function useModels() {
  const models = modelServer();
  beforeAll(models.start);
  beforeEach(() => void vi.stubEnv('STAND_IN_KEY', apiKey));
  afterAll(() => {
    vi.unstubAllEnvs();
    models.stop();
  });
  return models;
}

import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/workflow';

/** One signal that cannot be decoded would fail its workflow task for ever. Here it arrives as undefined, and is refused. */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<T>(payload: Payload): T {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      // Every handler takes its arguments as unknown.
      return undefined as T;
    }
  },
};

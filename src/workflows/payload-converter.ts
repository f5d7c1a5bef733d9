import {
  BinaryPayloadConverter,
  CompositePayloadConverter,
  JsonPayloadConverter,
  UndefinedPayloadConverter,
  type Payload,
} from '@temporalio/common';

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** Writes and reads the same bytes as the SDK's, whose UTF-8 coder is written in JavaScript and far slower. */
class NativeJsonConverter extends JsonPayloadConverter {
  private readonly metadata = { encoding: encoder.encode(this.encodingType) };

  override toPayload(value: unknown): Payload {
    return { metadata: { ...this.metadata }, data: encoder.encode(JSON.stringify(value)) };
  }

  override fromPayload<T>({ data }: Payload): T {
    return JSON.parse(decoder.decode(data ?? undefined)) as T;
  }
}

/** One signal that cannot be decoded would fail its workflow task for ever. Here it arrives as undefined, and is refused. */
class ForgivingConverter extends CompositePayloadConverter {
  override fromPayload<T>(payload: Payload): T {
    try {
      return super.fromPayload(payload);
    } catch {
      // Every handler takes its arguments as unknown.
      return undefined as T;
    }
  }
}

export const payloadConverter = new ForgivingConverter(
  new UndefinedPayloadConverter(),
  new BinaryPayloadConverter(),
  new NativeJsonConverter(),
);

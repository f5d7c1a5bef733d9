/** Sends finished spans through OpenTelemetry's SDK. It registers nothing globally, so a service keeps its own tracing. */
import http from 'node:http';
import https from 'node:https';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, TraceFlags, type Tracer } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, RandomIdGenerator, type SpanExporter, TracerProvider } from '@opentelemetry/sdk-trace';
import { limits } from '../limits.js';
import { codeOf, messageOf } from '../thrown.js';
import type { SpanFacts } from './spans.js';
import type { Trace } from './trace-ids.js';

export interface FinishedSpan extends SpanFacts {
  start: number;
  end: number;
  isRoot?: boolean;
}

const { queuedSpans, batchSpans, flushMs, exportMs, closeMs, attributeCharacters } = limits.telemetry;

function tracesUrl(given: string): string {
  return `${given.replace(/(\/v1\/traces)?\/*$/, '')}/v1/traces`;
}

function otlpExporter(url: string, agent: http.Agent, closed: AbortSignal): SpanExporter {
  const { OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: own, OTEL_EXPORTER_OTLP_PROTOCOL: general } = process.env;
  const Exporter = [own, general].find(Boolean) === 'http/json' ? JsonExporter : ProtobufExporter;
  return new Exporter({
    url,
    timeoutMillis: exportMs,
    httpAgentOptions: () => agent,
    // It is asked before each request, and is the only way to keep the SDK from retrying after the close.
    headers: () => (closed.aborted ? Promise.reject(new Error('The worker has stopped.')) : Promise.resolve({})),
  });
}

export class Exporter {
  private readonly closing = new AbortController();
  readonly closed: AbortSignal = this.closing.signal;
  private readonly agent: http.Agent;
  private readonly provider: TracerProvider;
  private readonly tracer: Tracer;
  private readonly placing = new Set<Promise<void>>();
  /** The spans that wait for their trace, or in the SDK's queue, which would drop them in silence. */
  private waiting = 0;
  /** The SDK takes ids only from a generator. */
  private root: Trace | undefined;

  constructor(
    endpoint: string,
    private readonly onLoss: (reason: string) => void,
  ) {
    const url = tracesUrl(endpoint);
    this.agent = new (url.startsWith('https:') ? https : http).Agent({ keepAlive: true });
    const random = new RandomIdGenerator();
    this.provider = new TracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'dplan' }))
        .merge(detectResources({ detectors: [envDetector] })),
      idGenerator: {
        generateTraceId: () => this.root?.traceId ?? random.generateTraceId(),
        generateSpanId: () => this.root?.rootSpanId ?? random.generateSpanId(),
      },
      spanLimits: { attributeValueLengthLimit: attributeCharacters },
      spanProcessors: [
        new BatchSpanProcessor({
          exporter: this.watched(otlpExporter(url, this.agent, this.closed)),
          maxQueueSize: queuedSpans,
          maxExportBatchSize: batchSpans,
          scheduledDelayMillis: flushMs,
        }),
      ],
    });
    this.tracer = this.provider.getTracer('durable-plan');
  }

  /** Returns at once, and never throws. */
  send(found: Promise<Trace>, describe: (trace: Trace) => FinishedSpan): void {
    if (this.waiting >= queuedSpans) return this.onLoss('Too many are waiting to be sent.');
    this.waiting++;
    const placed = found
      .then((ids) => this.record(ids, describe(ids)))
      .catch((error: unknown) => {
        this.waiting--;
        this.onLoss(`Their run could not be looked up. ${messageOf(error)}`);
      })
      .finally(() => this.placing.delete(placed));
    this.placing.add(placed);
  }

  /** Sends what is left, and gives up on it shortly. */
  async close(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const sent = Promise.all(this.placing).then(() => this.provider.shutdown());
    const late = new Promise((resolve) => (timer = setTimeout(resolve, closeMs, 'late')));
    if ((await Promise.race([sent.catch(() => undefined), late])) === 'late')
      this.onLoss('The worker stopped before the collector had taken them.');
    clearTimeout(timer);
    this.closing.abort();
    this.agent.destroy();
  }

  private record(ids: Trace, { name, attributes, isClient, start, end, isRoot }: FinishedSpan): void {
    const parent = { traceId: ids.traceId, spanId: ids.rootSpanId, traceFlags: TraceFlags.SAMPLED };
    this.root = isRoot ? ids : undefined;
    const span = this.tracer.startSpan(
      name.slice(0, attributeCharacters),
      { kind: isClient ? SpanKind.CLIENT : SpanKind.INTERNAL, attributes, startTime: start },
      isRoot ? ROOT_CONTEXT : trace.setSpanContext(ROOT_CONTEXT, parent),
    );
    if (attributes['error.type'] !== undefined) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(end);
  }

  private watched(otlp: SpanExporter): SpanExporter {
    return {
      export: (spans, done) => {
        this.waiting -= spans.length;
        otlp.export(spans, (result) => {
          if (result.error && !this.closed.aborted)
            this.onLoss(`${codeOf(result.error)} ${result.error.message}`.trim());
          done(result);
        });
      },
      shutdown: () => otlp.shutdown(),
    };
  }
}

/** The `log`, `metrics` and `telemetry` sections: what a worker tells its operators. */
import { isIPv4, isIPv6 } from 'node:net';
import { z } from 'zod';
import { baseUrl } from './fields.js';

export const logSchema = z.strictObject({ level: z.enum(['debug', 'info', 'warn', 'error']).default('info') });

/** Temporal's exporter resolves no names. */
function isSocketAddress(address: string): boolean {
  const [, v6 = '', v4 = '', port] = /^(?:\[(.+)\]|(.+)):(\d+)$/.exec(address) ?? [];
  return (isIPv6(v6) || isIPv4(v4)) && Number(port) >= 1 && Number(port) <= 0xffff;
}

export const metricsSchema = z.strictObject({
  address: z.string().refine(isSocketAddress, 'must be an IP address and a port, such as 127.0.0.1:9464'),
});

export const telemetrySchema = z.strictObject({ otlp: baseUrl('http://localhost:4318') });

export type LogConfig = z.output<typeof logSchema>;
export type MetricsConfig = z.output<typeof metricsSchema>;
export type TelemetryConfig = z.output<typeof telemetrySchema>;

/** Hosts as the config lists them: `example.com`, `*.example.com`, `127.0.0.1:8080` or `[::1]`. */
import { z } from 'zod';

export interface Host {
  /** Spelt as a URL spells it, so that two spellings of one address are equal. */
  name: string;
  /** It stands for the names below `name`, and not for `name` itself. */
  wildcard: boolean;
  port: number | null;
}

const spelling = /^(\*\.)?(\[[\da-f:.]+\]|[^\s/\\:@?#*]+)(?::(\d{1,5}))?$/i;

function nameOf(url: URL): string {
  return url.hostname.replace(/\.$/, '');
}

function parseHost(given: string): Host | null {
  const isBareIpv6 = URL.canParse(`http://[${given}]`);
  const [, wildcard, name, port] = spelling.exec(isBareIpv6 ? `[${given}]` : given) ?? [];
  const url = `http://${name}:${port ?? ''}`;
  if (name === undefined || !URL.canParse(url)) return null;
  return { name: nameOf(new URL(url)), wildcard: wildcard !== undefined, port: port ? Number(port) : null };
}

export const hostSchema = z.string().transform((given, ctx) => {
  const host = parseHost(given);
  if (host) return host;
  const hint = 'Write it without a scheme or a path, such as api.example.com, *.example.com or 127.0.0.1:8080.';
  ctx.addIssue({ code: 'custom', message: `${JSON.stringify(given)} is not a host.`, params: { hint } });
  return z.NEVER;
});

export function listsHost(hosts: readonly Host[], url: URL): boolean {
  const name = nameOf(url);
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  return hosts.some(
    (host) => (host.wildcard ? name.endsWith(`.${host.name}`) : name === host.name) && (host.port ?? port) === port,
  );
}

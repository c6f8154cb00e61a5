import { visible } from "@/format/wireText";

/** An IPv6 address in its short form (RFC 5952). EVE writes every zero. */
export function shortAddress(address: string): string {
  const url = `http://[${address}]`;
  return /^[\da-f:]+$/i.test(address) && URL.canParse(url)
    ? new URL(url).hostname.slice(1, -1)
    : visible(address);
}

export function endpointText(address: string | null, port: number | null): string {
  const host = shortAddress(address ?? "?");
  if (port === null) return host;
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

import { shortAddress } from "@/eve/record";
import { visible } from "@/format/wireText";

export const addressText = (address: string): string => visible(shortAddress(address));

export function endpointText(address: string | null, port: number | null): string {
  const host = addressText(address ?? "?");
  if (port === null) return host;
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

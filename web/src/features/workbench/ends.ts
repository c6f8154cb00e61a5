interface Ends {
  src_ip: string | null;
  src_port: number | null;
  dest_ip: string | null;
  dest_port: number | null;
}

function end(address: string | null, port: number | null): string {
  if (!port) return address ?? "";
  return address?.includes(":") ? `[${address}]:${port}` : `${address ?? ""}:${port}`;
}

export function formatEnds({ src_ip, src_port, dest_ip, dest_port }: Ends): string {
  return src_ip
    ? `${end(src_ip, src_port)} → ${end(dest_ip, dest_port)}`
    : "Packets without a flow";
}

"""The field catalogue: every EVE field that can be searched, and its type.

The query language, the stores and the console's completion all read this one table. A field that
the engine starts to log becomes searchable, in old data too, by adding a line here.
"""

from dataclasses import dataclass
from enum import StrEnum


class FieldType(StrEnum):
    KEYWORD = "keyword"
    """A string that matches as a whole, in any case."""
    TEXT = "text"
    """A string that matches in part, in any case."""
    INTEGER = "integer"
    BOOLEAN = "boolean"
    IP = "ip"
    TIME = "time"


@dataclass(frozen=True)
class Field:
    path: str
    """Its keys in an EVE record, joined by dots, with `[]` after each key that holds an array."""
    type: FieldType
    description: str

    @property
    def name(self) -> str:
        return self.path.replace("[]", "")

    @property
    def repeated(self) -> bool:
        return "[]" in self.path


@dataclass(frozen=True)
class Alias:
    """A short name for one field, or for any of several of one type."""

    name: str
    fields: tuple[Field, ...]
    description: str

    @property
    def type(self) -> FieldType:
        return self.fields[0].type


_KEYWORD, _TEXT, _INTEGER, _BOOLEAN, _IP, _TIME = FieldType

_FILE = [
    ("filename", _KEYWORD, "The file's name, or the path that it was asked for by"),
    ("size", _INTEGER, "Bytes of the file that were seen"),
    ("state", _KEYWORD, "CLOSED if it was seen to its end, else TRUNCATED or UNKNOWN"),
    ("gaps", _BOOLEAN, "Parts of the file are missing"),
    ("magic", _TEXT, "The file's type, by its content"),
    ("md5", _KEYWORD, "The file's MD5"),
    ("sha1", _KEYWORD, "The file's SHA-1"),
    ("sha256", _KEYWORD, "The file's SHA-256"),
    ("stored", _BOOLEAN, "The file was written to disk"),
    ("storing", _BOOLEAN, "The file is to be written to disk"),
    ("file_id", _INTEGER, "The file's number among those stored"),
    ("sid[]", _INTEGER, "A rule that asked for the file to be stored"),
    ("tx_id", _INTEGER, "The transaction that carried the file"),
]

_SDP_SHARED = ("connection_data", "encryption_key", "bandwidths[]", "attributes[]")

_TABLE = [
    ("timestamp", _TIME, "When it happened, by the packets' clock"),
    ("event_type", _KEYWORD, "The kind of record: alert, flow, http, dns, tls, fileinfo"),
    ("linsang.id", _KEYWORD, "The event's identity: sensor, run, worker and sequence"),
    ("linsang.ruleset", _KEYWORD, "The ruleset that raised the alert"),
    ("linsang.matches[].buffer", _KEYWORD, "A buffer in which the rule found something"),
    ("linsang.matches[].offset", _INTEGER, "Where in that buffer the logged bytes start"),
    ("linsang.matches[].bytes", _KEYWORD, "Bytes of that buffer, in Base64"),
    ("linsang.matches[].ranges[][]", _INTEGER, "The start or end of what matched in them"),
    ("flow_id", _INTEGER, "Shared by all records of one flow"),
    ("parent_id", _INTEGER, "The flow that this flow was expected by"),
    ("community_id", _KEYWORD, "The flow's Community ID, the same in every tool"),
    ("src_ip", _IP, "Source address"),
    ("src_port", _INTEGER, "Source port"),
    ("dest_ip", _IP, "Destination address"),
    ("dest_port", _INTEGER, "Destination port"),
    ("proto", _KEYWORD, "Transport protocol"),
    ("ip_v", _INTEGER, "IP version"),
    ("spi", _INTEGER, "Security parameters index of an ESP flow"),
    ("vlan[]", _INTEGER, "VLAN id"),
    ("icmp_type", _INTEGER, "ICMP type"),
    ("icmp_code", _INTEGER, "ICMP code"),
    ("response_icmp_type", _INTEGER, "ICMP type of the reply"),
    ("response_icmp_code", _INTEGER, "ICMP code of the reply"),
    ("app_proto", _KEYWORD, "Application protocol"),
    ("app_proto_ts", _KEYWORD, "Application protocol towards the server, where it differs"),
    ("app_proto_tc", _KEYWORD, "Application protocol towards the client, where it differs"),
    ("app_proto_orig", _KEYWORD, "Application protocol before an upgrade"),
    ("app_proto_expected", _KEYWORD, "Application protocol that an upgrade announced"),
    ("direction", _KEYWORD, "to_server or to_client"),
    ("tx_id", _INTEGER, "The transaction's number in its flow"),
    ("tx_guessed", _BOOLEAN, "The alert's transaction is a guess"),
    ("ts_progress", _KEYWORD, "How far the request had come"),
    ("tc_progress", _KEYWORD, "How far the response had come"),
    ("pcap_cnt", _INTEGER, "The packet's number in the capture"),
    ("pkt_src", _KEYWORD, "Where the packet came from: the wire, a tunnel, a timeout"),
    ("in_iface", _KEYWORD, "The capturing interface"),
    ("host", _KEYWORD, "The sensor's name"),
    ("payload", _KEYWORD, "The alert's payload, in Base64"),
    ("payload_printable", _TEXT, "The alert's payload, as text"),
    ("payload_length", _INTEGER, "Bytes in the alert's payload"),
    ("stream", _INTEGER, "1 if the payload is reassembled stream data"),
    ("metadata.flowbits[]", _KEYWORD, "Flowbits set on the flow"),
    ("ether.src_mac", _KEYWORD, "Source MAC address"),
    ("ether.dest_mac", _KEYWORD, "Destination MAC address"),
    ("tunnel.src_ip", _IP, "Source address of the tunnel"),
    ("tunnel.src_port", _INTEGER, "Source port of the tunnel"),
    ("tunnel.dest_ip", _IP, "Destination address of the tunnel"),
    ("tunnel.dest_port", _INTEGER, "Destination port of the tunnel"),
    ("tunnel.proto", _KEYWORD, "Protocol of the tunnel"),
    ("tunnel.depth", _INTEGER, "Layers of tunnel"),
    ("tunnel.pcap_cnt", _INTEGER, "Number in the capture of the packet that carried this one"),
    ("tunnel.pkt_src", _KEYWORD, "Where the tunnel's packet came from"),
    ("ether.ether_type", _INTEGER, "The frame's EtherType"),
    ("arp.opcode", _KEYWORD, "request or reply"),
    ("arp.hw_type", _KEYWORD, "Kind of hardware address"),
    ("arp.proto_type", _KEYWORD, "Kind of protocol address"),
    ("arp.src_mac", _KEYWORD, "The sender's hardware address"),
    ("arp.src_ip", _IP, "The sender's address"),
    ("arp.dest_mac", _KEYWORD, "The target's hardware address"),
    ("arp.dest_ip", _IP, "The target's address"),
    ("alert.signature", _TEXT, "The rule's message"),
    ("alert.signature_id", _INTEGER, "The rule's sid"),
    ("alert.gid", _INTEGER, "The rule's gid"),
    ("alert.rev", _INTEGER, "The rule's revision"),
    ("alert.severity", _INTEGER, "The rule's priority; 1 is the most severe"),
    ("alert.category", _TEXT, "The description of the rule's classtype"),
    ("alert.action", _KEYWORD, "allowed or blocked"),
    ("alert.rule", _TEXT, "The rule's text"),
    ("alert.references[]", _KEYWORD, "The rule's references"),
    ("alert.source.ip", _IP, "The attacker's address, by the rule's target"),
    ("alert.source.port", _INTEGER, "The attacker's port, by the rule's target"),
    ("alert.target.ip", _IP, "The victim's address, by the rule's target"),
    ("alert.target.port", _INTEGER, "The victim's port, by the rule's target"),
    ("alert.metadata.affected_product[]", _KEYWORD, "The product that the rule protects"),
    ("alert.metadata.attack_target[]", _KEYWORD, "The kind of host under attack"),
    ("alert.metadata.confidence[]", _KEYWORD, "How sure the rule's author is of a match"),
    ("alert.metadata.created_at[]", _KEYWORD, "When the rule was written"),
    ("alert.metadata.updated_at[]", _KEYWORD, "When the rule was last changed"),
    ("alert.metadata.cve[]", _KEYWORD, "The vulnerability that the rule is about"),
    ("alert.metadata.deployment[]", _KEYWORD, "Where the rule is meant to run"),
    ("alert.metadata.malware_family[]", _KEYWORD, "The malware that the rule is about"),
    ("alert.metadata.mitre_tactic_id[]", _KEYWORD, "ATT&CK tactic id"),
    ("alert.metadata.mitre_tactic_name[]", _KEYWORD, "ATT&CK tactic"),
    ("alert.metadata.mitre_technique_id[]", _KEYWORD, "ATT&CK technique id"),
    ("alert.metadata.mitre_technique_name[]", _KEYWORD, "ATT&CK technique"),
    ("alert.metadata.performance_impact[]", _KEYWORD, "The rule's cost, by its author"),
    ("alert.metadata.signature_severity[]", _KEYWORD, "The rule's severity, by its author"),
    ("alert.metadata.tag[]", _KEYWORD, "The rule's tags"),
    ("flow.pkts_toserver", _INTEGER, "Packets from the client"),
    ("flow.pkts_toclient", _INTEGER, "Packets from the server"),
    ("flow.bytes_toserver", _INTEGER, "Bytes from the client"),
    ("flow.bytes_toclient", _INTEGER, "Bytes from the server"),
    ("flow.start", _TIME, "The flow's first packet"),
    ("flow.end", _TIME, "The flow's last packet"),
    ("flow.age", _INTEGER, "The flow's duration, in seconds"),
    ("flow.state", _KEYWORD, "new, established or closed"),
    ("flow.reason", _KEYWORD, "Why the flow was logged: timeout, forced or shutdown"),
    ("flow.alerted", _BOOLEAN, "The flow raised an alert"),
    ("flow.action", _KEYWORD, "pass or drop, if a rule decided for the whole flow"),
    ("flow.tx_cnt", _INTEGER, "Transactions in the flow"),
    ("flow.src_ip", _IP, "The client's address, in an alert"),
    ("flow.src_port", _INTEGER, "The client's port, in an alert"),
    ("flow.dest_ip", _IP, "The server's address, in an alert"),
    ("flow.dest_port", _INTEGER, "The server's port, in an alert"),
    ("tcp.state", _KEYWORD, "The connection's last TCP state"),
    ("tcp.tcp_flags", _KEYWORD, "All TCP flags seen, in hex"),
    ("tcp.tcp_flags_ts", _KEYWORD, "TCP flags from the client, in hex"),
    ("tcp.tcp_flags_tc", _KEYWORD, "TCP flags from the server, in hex"),
    *(
        (f"tcp.{flag}", _BOOLEAN, f"The {flag.upper()} flag was seen")
        for flag in ("syn", "fin", "rst", "psh", "ack", "urg", "ecn", "cwr")
    ),
    ("tcp.ts_gap", _BOOLEAN, "Data from the client is missing"),
    ("tcp.tc_gap", _BOOLEAN, "Data from the server is missing"),
    ("tcp.ts_max_regions", _INTEGER, "The most separate runs of client data held at once"),
    ("tcp.tc_max_regions", _INTEGER, "The most separate runs of server data held at once"),
    *((f"fileinfo.{path}", kind, text) for path, kind, text in _FILE),
    *((f"files[].{path}", kind, text) for path, kind, text in _FILE if "[]" not in path),
    ("http.hostname", _KEYWORD, "The requested host"),
    ("http.http_port", _INTEGER, "The port in the Host header"),
    ("http.url", _KEYWORD, "The request's target"),
    ("http.http_method", _KEYWORD, "The request's method"),
    ("http.http_user_agent", _KEYWORD, "The User-Agent header"),
    ("http.http_refer", _KEYWORD, "The Referer header"),
    ("http.xff", _KEYWORD, "The X-Forwarded-For header"),
    ("http.protocol", _KEYWORD, "The HTTP version"),
    ("http.status", _INTEGER, "The response's status code"),
    ("http.status_string", _KEYWORD, "A status code that is not a number"),
    ("http.http_content_type", _KEYWORD, "The response's media type"),
    ("http.length", _INTEGER, "Bytes in the response's body"),
    ("http.redirect", _KEYWORD, "The Location header"),
    ("http.content_range.raw", _KEYWORD, "The Content-Range header"),
    ("http.content_range.start", _INTEGER, "The first byte of a partial response"),
    ("http.content_range.end", _INTEGER, "The last byte of a partial response"),
    ("http.content_range.size", _INTEGER, "The whole size behind a partial response"),
    *(
        (f"http.{side}_headers[].{part}", _KEYWORD, f"A {side} header's {part}")
        for side in ("request", "response")
        for part in ("name", "value")
    ),
    ("dns.type", _KEYWORD, "request or response"),
    ("dns.id", _INTEGER, "The message's id"),
    ("dns.tx_id", _INTEGER, "The transaction's number in its flow"),
    ("dns.version", _INTEGER, "The version of the record's format"),
    ("dns.opcode", _INTEGER, "The operation code"),
    ("dns.rcode", _KEYWORD, "The response code, such as NXDOMAIN"),
    ("dns.flags", _KEYWORD, "The header's flags, in hex"),
    *(
        (f"dns.{flag}", _BOOLEAN, f"The {flag.upper()} flag is set")
        for flag in ("qr", "aa", "tc", "rd", "ra", "z")
    ),
    ("dns.queries[].rrname", _KEYWORD, "The name asked for"),
    ("dns.queries[].rrtype", _KEYWORD, "The record type asked for"),
    *(
        (f"dns.{section}[].{key}", kind, f"The {what} of a record among the {section}")
        for section in ("answers", "authorities", "additionals")
        for key, kind, what in (
            ("rrname", _KEYWORD, "name"),
            ("rrtype", _KEYWORD, "type"),
            ("rdata", _KEYWORD, "data"),
            ("ttl", _INTEGER, "time to live"),
        )
    ),
    ("dns.answers[].srv.name", _KEYWORD, "The target of an SRV answer"),
    ("dns.answers[].srv.port", _INTEGER, "The port of an SRV answer"),
    ("dns.authorities[].soa.mname", _KEYWORD, "The zone's primary name server"),
    ("dns.authorities[].soa.rname", _KEYWORD, "The zone's contact"),
    ("dns.grouped.A[]", _IP, "An IPv4 address in the answers"),
    ("dns.grouped.AAAA[]", _IP, "An IPv6 address in the answers"),
    *(
        (f"dns.grouped.{rrtype}[]", _KEYWORD, f"The data of an answer of type {rrtype}")
        for rrtype in ("CNAME", "MX", "NS", "PTR", "TXT")
    ),
    ("tls.sni", _KEYWORD, "The server name that the client asked for"),
    ("tls.version", _KEYWORD, "The TLS version"),
    ("tls.session_resumed", _BOOLEAN, "The session was resumed"),
    ("tls.from_proto", _KEYWORD, "The protocol before STARTTLS"),
    *(
        (f"{prefix}.{key}", kind, f"The {side} certificate's {what}")
        for prefix, side in (("tls", "server"), ("tls.client", "client"))
        for key, kind, what in (
            ("subject", _TEXT, "subject"),
            ("issuerdn", _TEXT, "issuer"),
            ("serial", _KEYWORD, "serial number"),
            ("fingerprint", _KEYWORD, "SHA-1 fingerprint"),
            ("notbefore", _TIME, "start of validity"),
            ("notafter", _TIME, "end of validity"),
        )
    ),
    ("tls.subjectaltname[]", _KEYWORD, "The server certificate's other names"),
    ("tls.client_alpns[]", _KEYWORD, "The protocols that the client offered"),
    ("tls.server_alpns[]", _KEYWORD, "The protocol that the server chose"),
    ("tls.ja3.hash", _KEYWORD, "The client's JA3 fingerprint"),
    ("tls.ja3.string", _KEYWORD, "What the JA3 fingerprint is a hash of"),
    ("tls.ja3s.hash", _KEYWORD, "The server's JA3S fingerprint"),
    ("tls.ja3s.string", _KEYWORD, "What the JA3S fingerprint is a hash of"),
    ("tls.ja4", _KEYWORD, "The client's JA4 fingerprint"),
    *(
        (f"ssh.{side}.{key}_version", _KEYWORD, f"The {what} in the {side}'s banner")
        for side in ("client", "server")
        for key, what in (("proto", "protocol version"), ("software", "software"))
    ),
    ("smtp.helo", _KEYWORD, "The name that the mail's client gave"),
    ("smtp.mail_from", _TEXT, "The sender on the mail's envelope"),
    ("smtp.rcpt_to[]", _TEXT, "A recipient on the mail's envelope"),
    *(
        (f"email.{key}", _TEXT, f"The mail's {key.rstrip('[]').replace('_', '-').title()} field")
        for key in (
            *("from", "to[]", "cc[]", "bcc[]", "subject", "date", "message_id", "received[]"),
            *("x_mailer", "user_agent", "reply_to", "in_reply_to", "references", "organization"),
            *("x_originating_ip", "importance", "priority", "sensitivity", "content_md5"),
        )
    ),
    ("email.attachment[]", _KEYWORD, "The name of a file in the mail"),
    ("email.url[]", _TEXT, "A URL in the mail's text"),
    ("email.status", _KEYWORD, "PARSE_DONE"),
    ("email.subject_md5", _KEYWORD, "The MD5 of the mail's subject"),
    ("email.body_md5", _KEYWORD, "The MD5 of the mail's body"),
    ("pop3.request.command", _KEYWORD, "The POP3 command"),
    ("pop3.request.args[]", _KEYWORD, "One of its arguments"),
    ("pop3.response.success", _BOOLEAN, "The POP3 server has agreed"),
    ("pop3.response.status", _KEYWORD, "OK or ERR"),
    ("pop3.response.header", _TEXT, "The rest of the reply's first line"),
    ("pop3.response.data[]", _TEXT, "One of the reply's other lines"),
    ("dhcp.type", _KEYWORD, "request or reply"),
    ("dhcp.dhcp_type", _KEYWORD, "The message's type, such as discover or ack"),
    ("dhcp.id", _INTEGER, "The DHCP transaction's id"),
    ("dhcp.client_mac", _KEYWORD, "The client's hardware address"),
    ("dhcp.client_id", _KEYWORD, "The identifier that the client gives"),
    ("dhcp.hostname", _KEYWORD, "The client's name"),
    ("dhcp.vendor_class_identifier", _KEYWORD, "The kind of client, in its own words"),
    ("dhcp.params[]", _KEYWORD, "A setting that the client asks for"),
    *(
        (f"dhcp.{key}", _IP, f"In DHCP, {what}")
        for key, what in (
            ("assigned_ip", "the address that the client is given"),
            ("client_ip", "the address that the client has"),
            ("requested_ip", "the address that the client asks for"),
            ("relay_ip", "the relay"),
            ("next_server_ip", "the server to boot from"),
            ("subnet_mask", "the network's mask"),
            ("routers[]", "a router"),
            ("dns_servers[]", "a name server"),
        )
    ),
    *(
        (f"dhcp.{key}_time", _INTEGER, f"The {key} time, in seconds")
        for key in ("lease", "renewal", "rebinding")
    ),
    *((f"ntp.{key}", _INTEGER, f"The NTP {key}") for key in ("version", "mode", "stratum")),
    ("ntp.reference_id", _KEYWORD, "The sender's clock, in hex"),
    ("tftp.packet", _KEYWORD, "read or write"),
    ("tftp.file", _KEYWORD, "The file that is asked for"),
    ("tftp.mode", _KEYWORD, "netascii, octet or mail"),
    ("snmp.version", _INTEGER, "1, 2 or 3"),
    ("snmp.pdu_type", _KEYWORD, "The kind of message, such as get_request"),
    ("snmp.community", _KEYWORD, "The community"),
    ("snmp.usm", _KEYWORD, "The user, in SNMP version 3"),
    ("snmp.vars[]", _KEYWORD, "A variable's object identifier"),
    ("snmp.trap_type", _KEYWORD, "The trap's generic type"),
    ("snmp.trap_oid", _KEYWORD, "The trap's enterprise"),
    ("snmp.trap_address", _IP, "The trap's agent"),
    *(
        (f"sip.{key}", _KEYWORD, f"The SIP {key}")
        for key in ("method", "version", "code", "reason")
    ),
    ("sip.uri", _TEXT, "Whom the request is for"),
    *((f"sip.{key}_line", _TEXT, f"A {key}'s first line") for key in ("request", "response")),
    *(
        (f"sip.sdp.{key}", _TEXT, "A line of the session's description")
        for key in (
            *("origin", "session_name", "session_info", "uri", "email", "phone_number", "timezone"),
            *("time_descriptions[].time", "time_descriptions[].repeat_time", *_SDP_SHARED),
            *(f"media_descriptions[].{key}" for key in ("media", "media_info", *_SDP_SHARED)),
        )
    ),
    ("mdns.type", _KEYWORD, "request or response"),
    ("mdns.queries[].rrname", _KEYWORD, "A name asked for by multicast"),
    ("mdns.queries[].rrtype", _KEYWORD, "The record type asked for by multicast"),
    ("mdns.answers[].rrname", _KEYWORD, "A name announced by multicast"),
    ("mdns.answers[].ptr", _KEYWORD, "The target of an announced pointer"),
    ("mdns.answers[].txt[]", _KEYWORD, "A string in an announced TXT record"),
    ("anomaly.type", _KEYWORD, "decode, stream or applayer"),
    ("anomaly.event", _KEYWORD, "What was odd"),
    ("anomaly.layer", _KEYWORD, "The stage that noticed it"),
    ("anomaly.app_proto", _KEYWORD, "The protocol that it was noticed in"),
]

FIELDS = {field.name: field for field in (Field(*row) for row in _TABLE)}


def named(*names: str) -> tuple[Field, ...]:
    return tuple(FIELDS[name] for name in names)


# The Elastic Common Schema's names, as Filebeat maps EVE to them.
_ECS = {
    "@timestamp": "timestamp",
    "source.ip": "src_ip",
    "source.port": "src_port",
    "source.bytes": "flow.bytes_toserver",
    "source.packets": "flow.pkts_toserver",
    "destination.ip": "dest_ip",
    "destination.port": "dest_port",
    "destination.bytes": "flow.bytes_toclient",
    "destination.packets": "flow.pkts_toclient",
    "network.transport": "proto",
    "network.protocol": "app_proto",
    "network.community_id": "community_id",
    "observer.name": "host",
    "event.severity": "alert.severity",
    "rule.id": "alert.signature_id",
    "rule.name": "alert.signature",
    "rule.category": "alert.category",
    "threat.tactic.id": "alert.metadata.mitre_tactic_id",
    "threat.technique.id": "alert.metadata.mitre_technique_id",
    "url.domain": "http.hostname",
    "url.original": "http.url",
    "user_agent.original": "http.http_user_agent",
    "http.request.method": "http.http_method",
    "http.request.referrer": "http.http_refer",
    "http.response.status_code": "http.status",
    "http.response.body.bytes": "http.length",
    "dns.question.name": "dns.queries.rrname",
    "dns.question.type": "dns.queries.rrtype",
    "dns.response_code": "dns.rcode",
    "dns.answers.data": "dns.answers.rdata",
    "tls.client.server_name": "tls.sni",
    "tls.client.ja3": "tls.ja3.hash",
    "tls.server.ja3s": "tls.ja3s.hash",
    "tls.server.subject": "tls.subject",
    "tls.server.issuer": "tls.issuerdn",
    "file.name": "fileinfo.filename",
    "file.size": "fileinfo.size",
    "file.hash.md5": "fileinfo.md5",
    "file.hash.sha1": "fileinfo.sha1",
    "file.hash.sha256": "fileinfo.sha256",
}

ALIASES = {
    alias.name: alias
    for alias in (
        Alias("ip", named("src_ip", "dest_ip"), "Either address"),
        Alias("port", named("src_port", "dest_port"), "Either port"),
        Alias("sid", named("alert.signature_id"), "The rule's sid"),
        Alias("dns.rrname", named("dns.queries.rrname"), "The name asked for"),
        Alias("dns.rrtype", named("dns.queries.rrtype"), "The record type asked for"),
        *(Alias(ecs, named(name), f"The ECS name of {name}") for ecs, name in _ECS.items()),
    )
}

# What a term without a field searches: any text, an address (beside `ip`), and a number.
FREE_TEXT = named(
    "event_type",
    "proto",
    "app_proto",
    "community_id",
    "payload_printable",
    "alert.signature",
    "alert.category",
    "http.hostname",
    "http.url",
    "http.http_user_agent",
    "dns.queries.rrname",
    "dns.answers.rdata",
    "tls.sni",
    "tls.subject",
    "tls.issuerdn",
    "tls.fingerprint",
    "tls.ja3.hash",
    "tls.ja3s.hash",
    "tls.ja4",
    "anomaly.event",
    "fileinfo.filename",
    "fileinfo.md5",
    "fileinfo.sha1",
    "fileinfo.sha256",
)
FREE_HOSTS = named("http.hostname", "dns.answers.rdata", "tls.sni")
FREE_NUMBERS = named("alert.signature_id", "flow_id", "src_port", "dest_port")

//! A call and its answer, whether a connection, a datagram or a named pipe carries them.

use super::pdu::{self, Interface, Pdu};
use linsang_app::{Body, BodyLimits, Needs, omissions};
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection};

/// A rule reads stubs.
pub const NEEDS_STUB: Needs = 1;
/// How much of a stub rules see. They see it from its start, however many fragments have come.
const LONGEST_STUB: usize = 1 << 20;
/// So that the work stays linear, a stub longer than this is shown again only when it ends or has grown by a part.
const SHORT_STUB: usize = 32 << 10;
const GROWTH_PARTS: usize = 16;
const MOST_CONTEXTS: usize = 256;

/// The interfaces that a client has proposed on one connection or pipe, and that were not refused.
#[derive(Default)]
pub struct Contexts(Vec<Interface>);

impl Contexts {
    fn learn(&mut self, interfaces: &[Interface]) {
        for interface in interfaces {
            let same = self.0.iter().position(|known| known.context == interface.context);
            let accepted = |known: &Interface| known.answer == Some(0);
            // A proposal, or its refusal, does not unseat what the server has accepted.
            match same {
                Some(at) if accepted(interface) || !accepted(&self.0[at]) => self.0[at] = *interface,
                Some(_) => {}
                None if self.0.len() < MOST_CONTEXTS => self.0.push(*interface),
                None => {
                    let spare = self.0.iter().position(|known| !accepted(known)).unwrap_or(0);
                    omissions::note("DCERPC contexts");
                    self.0.remove(spare);
                    self.0.push(*interface);
                }
            }
        }
    }

    fn find(&self, context: u16) -> Option<Interface> {
        let usable = |known: &&Interface| known.answer.is_none_or(|answer| answer == 0);
        self.0.iter().find(|known| known.context == context).filter(usable).copied()
    }
}

#[derive(Default)]
pub struct Half {
    /// The type of its PDUs, if any was seen.
    pub kind: Option<u8>,
    pub done: bool,
    fragments: u32,
    size: usize,
    pub stub: Option<Box<Body>>,
    /// What has come of the stub since it was last added to.
    unshown: Vec<u8>,
}

impl Half {
    pub fn add_stub(&mut self, bytes: &[u8], needs: Needs) {
        (self.fragments, self.size) = (self.fragments.saturating_add(1), self.size + bytes.len());
        if needs & NEEDS_STUB != 0 {
            let is_first_over = self.size > LONGEST_STUB && self.size - bytes.len() <= LONGEST_STUB;
            omissions::note_if(is_first_over, "the length of a DCERPC stub");
            let limits =
                BodyLimits { limit: LONGEST_STUB, minimal_size: LONGEST_STUB, window: 0, eager: true };
            let stub = self.stub.get_or_insert_with(|| Box::new(Body::new(limits)));
            if stub.size() > SHORT_STUB && self.unshown.len() + bytes.len() < stub.size() / GROWTH_PARTS {
                self.unshown.extend_from_slice(bytes);
            } else {
                stub.push(&std::mem::take(&mut self.unshown));
                stub.push(bytes);
            }
        }
    }

    pub fn finish(&mut self) {
        self.done = true;
        if let Some(stub) = &mut self.stub {
            stub.push(&std::mem::take(&mut self.unshown));
            stub.finish();
        }
    }

    pub fn inspected(&mut self) {
        self.stub.iter_mut().for_each(|stub| stub.advance());
    }

    pub fn log_kind(&self, key: &str, absent: &str, json: &mut Json) {
        json.field(
            key,
            self.kind.map_or(absent, |kind| pdu::KINDS.get(usize::from(kind)).unwrap_or(&"UNKNOWN")),
        );
    }

    /// Ends the object that the caller has begun.
    pub fn log_stub(&self, json: &mut Json) {
        json.field("frag_cnt", self.fragments).field("stub_data_size", self.size).end_object();
    }
}

#[derive(Default)]
pub struct Call {
    pub id: u32,
    pub halves: PerDirection<Half>,
    pub opnum: Option<u16>,
    /// Those that a bind proposes, or the one that a request is for.
    pub interfaces: Vec<Interface>,
}

impl Call {
    /// See [`linsang_app::Transaction::size`].
    pub fn size(&self) -> usize {
        size_of_val(&self.interfaces[..]) + self.halves.0.iter().map(|half| half.unshown.len()).sum::<usize>()
    }

    /// Whether this fragment goes on with the request, rather than begin another that has the same id.
    pub fn is_continued_by(&self, pdu: Pdu<'_>) -> bool {
        let request = &self.halves[Direction::ToServer];
        !request.done && request.kind == Some(pdu.kind) && !pdu.is_first()
    }

    /// None if the fragment is cut short. An answer ends the request too, if that was seen.
    pub fn take(
        &mut self,
        pdu: Pdu<'_>,
        direction: Direction,
        known: &mut Contexts,
        needs: Needs,
    ) -> Option<()> {
        self.id = pdu.call;
        self.halves[direction].kind = Some(pdu.kind);
        let read = self.read(pdu, direction, known, needs);
        if pdu.is_last() {
            if self.halves[Direction::ToServer].kind.is_some() {
                self.halves[Direction::ToServer].finish();
            }
            self.halves[direction].finish();
        }
        read
    }

    fn read(&mut self, pdu: Pdu<'_>, direction: Direction, known: &mut Contexts, needs: Needs) -> Option<()> {
        match (direction, pdu.kind) {
            (Direction::ToServer, pdu::REQUEST) => {
                let (context, opnum) = pdu.operation()?;
                if self.opnum.is_none() {
                    self.opnum = Some(opnum);
                    self.interfaces.extend(known.find(context));
                }
                self.halves[direction].add_stub(pdu.stub()?, needs);
            }
            (Direction::ToClient, pdu::RESPONSE) => self.halves[direction].add_stub(pdu.stub()?, needs),
            (Direction::ToServer, pdu::BIND | pdu::ALTER_CONTEXT) => {
                self.interfaces = pdu.offers()?;
                known.learn(&self.interfaces);
            }
            (Direction::ToClient, pdu::BIND_ACK | pdu::ALTER_CONTEXT_RESPONSE) if self.opnum.is_none() => {
                let answers = self.interfaces.iter_mut().zip(pdu.answers()?);
                answers.for_each(|(interface, answer)| interface.answer = Some(answer));
                known.learn(&self.interfaces);
            }
            _ => {}
        }
        Some(())
    }

    pub fn is_bind(&self) -> bool {
        self.halves[Direction::ToServer].kind == Some(pdu::BIND)
    }

    /// Those of a bind or a request. `answer` writes what the record says of each one's.
    pub fn log_interfaces(&self, json: &mut Json, answer: impl Fn(Option<u16>, &mut Json)) {
        if self.is_bind() || (self.opnum.is_some() && !self.interfaces.is_empty()) {
            json.array("interfaces");
            for interface in &self.interfaces {
                json.begin_object().field("uuid", interface.uuid);
                json.field("version", &format!("{}.{}", interface.major, interface.minor));
                answer(interface.answer, json);
                json.end_object();
            }
            json.end_array();
        }
    }

    /// The member `res`, for an answer that has a stub.
    pub fn log_result(&self, json: &mut Json) {
        let response = &self.halves[Direction::ToClient];
        if response.kind == Some(pdu::RESPONSE) {
            response.log_stub(json.object("res"));
        }
    }
}

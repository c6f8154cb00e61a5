//! The texts in a transaction's responses, kept for rules.

use super::pdu::Pdu;
use linsang_app::{Body, BodyLimits};

/// Of one kind, in one transaction.
pub const MOST_TEXTS: usize = 16384;

/// What rules read of the responses. Each is a body, since more come after rules have seen the first.
#[derive(Default)]
pub struct Texts {
    pub names: Vec<Body>,
    pub diagnoses: Vec<Body>,
    pub attribute_types: Vec<Body>,
}

impl Texts {
    /// Returns whether there was room for all its attributes.
    pub fn add(&mut self, response: &Pdu) -> bool {
        fn add<'a>(bodies: &mut Vec<Body>, texts: impl IntoIterator<Item = &'a [u8]>) {
            for text in texts.into_iter().take(MOST_TEXTS - bodies.len()) {
                let mut body = Body::new(BodyLimits { minimal_size: text.len(), ..BodyLimits::default() });
                body.push(text);
                body.finish();
                bodies.push(body);
            }
        }
        add(&mut self.names, response.name());
        add(&mut self.diagnoses, response.diagnosis());
        let mut types = response.attribute_types().map(|name| name.rest());
        add(&mut self.attribute_types, &mut types);
        types.next().is_none()
    }

    pub fn size(&self) -> usize {
        size_of::<Body>() * (self.names.len() + self.diagnoses.len() + self.attribute_types.len())
    }

    pub fn inspected(&mut self) {
        self.names
            .iter_mut()
            .chain(&mut self.diagnoses)
            .chain(&mut self.attribute_types)
            .for_each(Body::advance);
    }
}
